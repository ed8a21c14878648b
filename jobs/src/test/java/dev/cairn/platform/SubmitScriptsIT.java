package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import dev.cairn.cli.Main;
import dev.cairn.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What the scripts would submit, against each service's own schema. Nothing is submitted. */
class SubmitScriptsIT {
  private static final Path SCRIPTS = Runtimes.PROJECT.resolve("submit-scripts");
  private static final String DEFINITIONS = "s3://lake/it's, $(my) \"metrics\"";
  private static final List<String> COMMON =
      List.of(
          "--print",
          "--definitions",
          DEFINITIONS,
          "--start-time=2025-01-01",
          "--end-time=2025-03-05");
  private static final List<String> CAIRN =
      List.of(
          "materialize",
          "--all",
          "--definitions",
          DEFINITIONS,
          "--start-time",
          "2025-01-01",
          "--end-time",
          "2025-03-05",
          "--set",
          "cairn.environment=prod");

  private static Lakehouse.Outcome run(String script, String... more) throws Exception {
    ProcessBuilder process = new ProcessBuilder(SCRIPTS.resolve(script).toString());
    process.command().addAll(COMMON);
    process.command().addAll(List.of(more));
    return Programs.run(process);
  }

  private static Lakehouse.Outcome print(String script, String... more) throws Exception {
    Lakehouse.Outcome outcome = run(script, more);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome;
  }

  /** Reads JSON into a class of Databricks' SDK, which has to keep every key and value. */
  private static void requireDatabricks(String type, JsonNode json) throws ClassNotFoundException {
    ObjectMapper mapper =
        new ObjectMapper().setSerializationInclusion(JsonInclude.Include.NON_NULL);
    Object read =
        mapper.convertValue(json, Class.forName("com.databricks.sdk.service.jobs." + type));
    assertThat(Json.read(mapper.valueToTree(read).toString(), JsonNode.class)).isEqualTo(json);
  }

  @Test
  void sparkSubmitIsPrintedSoThatAShellReadsItBack() throws Exception {
    String line =
        print("spark_submit.py", "--master=yarn", "--jar=cairn.jar", "--", "--force").out();
    assertThat(
            Programs.run(new ProcessBuilder("sh", "-c", "printf '%s\\n' " + line))
                .out()
                .lines()
                .toList())
        .containsSequence("--master", "yarn")
        .containsSequence(CAIRN)
        .endsWith("--force");
  }

  @Test
  void theManualsExamplesPrintTheirJobs() throws Exception {
    String page =
        Files.readString(Runtimes.PROJECT.resolve("docs/deployment.md")).replace("\\\n", "");
    List<String> examples =
        page.lines().filter(line -> line.startsWith("submit-scripts/")).toList();
    assertThat(examples).isNotEmpty();
    for (String example : examples) {
      Lakehouse.Outcome outcome =
          Programs.run(
              new ProcessBuilder("sh", "-c", example + " --print")
                  .directory(Runtimes.PROJECT.toFile()));
      assertThat(outcome.out()).as(outcome.err()).contains("materialize", "2025-06-30");
    }
  }

  @Test
  void anEmrStepFitsTheApi() throws Exception {
    JsonNode request = print("emr_step.py", "--cluster-id=j-1", "--jar=s3://lake/cairn.jar").json();
    AwsModel emr = new AwsModel("elasticmapreduce-2009-03-31");
    emr.check("AddJobFlowSteps", request);
    assertThat(AwsModel.strings(request.findValue("Args")))
        .startsWith("spark-submit")
        .containsSequence(CAIRN);
    assertThat(Files.readString(SCRIPTS.resolve("emr_step.py")))
        .as("every state that a step stays in ends the wait")
        .contains(
            emr.values("StepState").stream().filter(state -> !state.endsWith("ING")).toList());
  }

  @Test
  void anEmrServerlessRunFitsTheApi() throws Exception {
    JsonNode request =
        print(
                "emr_serverless.py",
                "--application-id=00abc",
                "--role=arn:aws:iam::123456789012:role/cairn",
                "--jar=s3://lake/cairn.jar")
            .json();
    new AwsModel("emr-serverless-2021-07-13").check("StartJobRun", request);
    assertThat(AwsModel.strings(request.findValue("entryPointArguments"))).isEqualTo(CAIRN);
    assertThat(request.findValue("sparkSubmitParameters").asText())
        .contains("--class " + Main.class.getName(), "delta-storage.jar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"databricks", "databricks-serverless"})
  void aDatabricksBundleAndItsRunsFitTheApi(String folder) throws Exception {
    String text = Files.readString(SCRIPTS.resolve(folder + "/databricks.yml"));
    JsonNode bundle = Json.tree(new Load(LoadSettings.builder().build()).loadFromString(text));
    requireDatabricks("CreateJob", bundle.at("/resources/jobs/cairn"));
    assertThat(bundle.findValue("main_class_name").asText()).isEqualTo(Main.class.getName());
    assertThat(AwsModel.strings(bundle.findValue("parameters")))
        .endsWith("--set", "cairn.environment=prod");
    assertThat(Pattern.compile("\\$\\{var\\.(\\w+)}").matcher(text).results())
        .isNotEmpty()
        .allMatch(variable -> bundle.path("variables").has(variable.group(1)));

    JsonNode request = print("databricks_job.py", "--job-id=7").json();
    requireDatabricks("RunNow", request);
    assertThat(AwsModel.strings(request.path("jar_params"))).isEqualTo(CAIRN);
  }

  @Test
  void aBackfillCoversEachDayOnceAndSaysWhereItStopped() throws Exception {
    assertThat(
            print(
                    "backfill.py",
                    "--on=emr_step",
                    "--days=31",
                    "--cluster-id=j-1",
                    "--jar=s3://lake/cairn.jar")
                .out()
                .lines())
        .map(line -> Json.read(line, JsonNode.class).findValue("Name").asText())
        .containsExactly(
            "cairn 2025-01-01 to 2025-01-31",
            "cairn 2025-02-01 to 2025-03-03",
            "cairn 2025-03-04 to 2025-03-05");
    assertThat(run("backfill.py", "--on=emr_step").err())
        .containsOnlyOnce("Go on with --start-time 2025-01-01");
  }

  @ParameterizedTest
  @CsvSource({
    "--end-time=2025-02-30, --print, --end-time",
    "--end-time=2024-12-31, --print, is after",
    "--, --set=cairn.secrets.KEY=hunter2, --config file",
  })
  void mistakesAreRefused(String first, String second, String message) throws Exception {
    Lakehouse.Outcome outcome = run("spark_submit.py", first, second);
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(message).doesNotContain("hunter2", "Traceback");
  }

  @ParameterizedTest
  @ValueSource(strings = {"airflow_test.py", "waiting_test.py"})
  void theTestsInPythonPass(String file) throws Exception {
    Lakehouse.Outcome outcome =
        Programs.run(new ProcessBuilder("python3", "-B", "src/test/python/" + file));
    assertThat(outcome.status()).as(outcome.err()).isZero();
  }
}
