package dev.cairn.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.cairn.error.UserError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Settings load(String text) {
    return Settings.load(Optional.of(new Settings.File("a.conf", text)), Map.of());
  }

  @Test
  void aFileAsPeopleSaveItGivesTheSameSettings() {
    String clean = "# Ours\ncairn {\n  environment = prod\n  secrets.Db = x\n}\n";
    for (String text :
        List.of(
            "\uFEFF" + clean.replace("\n", "\r\n"),
            clean.replace("\n", "\r"),
            clean.replace("cairn", "Cairn").replace("env", "ENV"))) {
      assertThat(load(text).environment()).isEqualTo("prod");
      assertThat(load(text).section("secrets")).containsOnlyKeys("Db");
    }
  }

  @Test
  void aMisspelledSectionIsNotTakenForAVariable() {
    assertThatThrownBy(() -> load("carin.environment = prod"))
        .hasMessageContaining("Did you mean 'cairn.environment'?");
    assertThat(
            load("team.environment = prod\ncairn.environment = ${team.environment}").environment())
        .isEqualTo("prod");
  }

  @Test
  void everySettingRefusesAValueOfTheWrongKindByName() {
    List<String> keys =
        ConfigFactory.parseResources("dev/cairn/defaults.conf").resolve().entrySet().stream()
            .map(Map.Entry::getKey)
            .toList();
    assertThat(keys)
        .contains("cairn.by-name")
        .allSatisfy(
            key ->
                assertThatThrownBy(() -> load(key + " = [1]"))
                    .isInstanceOf(UserError.class)
                    .hasMessageStartingWith("a.conf: 1: " + key));
  }

  @ParameterizedTest
  @CsvSource({
    "by-name, maybe",
    "single-writer, 2",
    "state-dir, a:b",
    "dbt-schema, a.b.c",
    "max-scan, 9999 EB",
    "lock.wait, soon",
    "batch.days, 99999999999"
  })
  void aBadValueIsNamedWithItsSetting(String key, String value) {
    assertThatThrownBy(() -> Settings.load(Optional.empty(), Map.of("cairn." + key, value)))
        .isInstanceOf(UserError.class)
        .hasMessageStartingWith("--set: cairn.%s is '%s', but has to be ", key, value);
  }

  @Test
  void aValueThatLooksLikeANumberStaysAsItIsTyped() {
    Settings settings = load("cairn.serve.users.bo.password = 007, spark.app.name = 1.10");
    assertThat(settings.section("serve.users")).containsEntry("bo.password", "007");
    assertThat(settings.spark()).containsEntry("spark.app.name", "1.10");
    assertThatThrownBy(() -> load("serve.users.bo.password = secret"))
        .hasMessageContaining("cairn.serve.users.ana {");
  }

  @Test
  void aSyntaxErrorNamesTheLineAndQuotesNothing() {
    assertThatThrownBy(() -> load("\ncairn.fast-cache.password = open$sesame, sesame!"))
        .hasMessageStartingWith("a.conf: 2: This is not valid HOCON")
        .hasMessageNotContaining("sesame");
  }

  @Test
  void secretsOfEverySectionAreMaskedWhereverTheyTurnUp() {
    Secrets secrets =
        load("""
            cairn.fast-cache {url = "jdbc:postgresql://db/x?user=app&password=url%2Fsecret", password = "cache secret"}
            cairn.bigquery {credentials = "first-line-of-key\\nsecond-line-of-key", parentProject = finance}
            cairn.openlineage {auth.apiKey = lineage-secret, headers.Authorization = "Bearer header-secret"}
            cairn.secrets.PIN = 12
            spark.hadoop.fs.s3a.secret.key = store-secret
            """)
            .secrets();
    for (String secret :
        List.of(
            "url/secret",
            "cache secret",
            "cache+secret",
            "second-line-of-key",
            "lineage-secret",
            "header-secret",
            "12",
            "store-secret")) {
      assertThat(secrets.redact("got " + secret + ".")).isEqualTo("got ***.");
    }
    assertThat(secrets.redact("app in finance has 120 rows"))
        .isEqualTo("app in finance has 120 rows");
  }

  @Test
  void aSecretThatWasNeverSeenIsMaskedByItsPlace() {
    Secrets secrets = load("").secrets();
    assertThat(
            Stream.of(
                    "jdbc:mysql://me:p@ss@db/x",
                    "jdbc:oracle:thin:me/pass@db",
                    "jdbc:sqlserver://db;Password={a;b}}c};user=me",
                    "https://db/x?api_key=k&a=1")
                .map(secrets::redact))
        .containsExactly(
            "jdbc:mysql://me:***@db/x",
            "jdbc:oracle:thin:me/***@db",
            "jdbc:sqlserver://db;Password=***;user=me",
            "https://db/x?api_key=***&a=1");
  }
}
