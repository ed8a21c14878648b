package dev.cairn.server.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class UsersTest {
  private static final InetAddress HERE = InetAddress.getLoopbackAddress();

  /** The example of RFC 7677, whose password is "pencil". */
  @Test
  void aStoredVerifierLetsItsPasswordIn() {
    Users users =
        new Users(
            Map.of(
                "a.b@c.password",
                "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU=",
                "a.b@c.where",
                "shop = 'b'"));
    assertThat(users.logIn("a.b@c", "pencil", HERE))
        .isEqualTo(new User("a.b@c", Optional.of("shop = 'b'"), false));
    assertThatThrownBy(() -> users.logIn("a.b@c", "", HERE))
        .hasMessageContaining("password is wrong");
    assertThat(users.madeUpPassword()).isEmpty();
  }

  @Test
  void withoutUsersThereIsOneWithAMadeUpPassword() {
    Users users = new Users(Map.of());
    assertThat(users.logIn("cairn", users.madeUpPassword().orElseThrow(), HERE).mayRefresh())
        .isTrue();
    assertThat(users.madeUpPassword()).isNotEqualTo(new Users(Map.of()).madeUpPassword());
  }

  @Test
  void aSlipInTheSettingsShowsNobodyEveryRow() {
    assertThatThrownBy(() -> new Users(Map.of("bo.password", "x", "bo.were", "shop = 'b'")))
        .hasMessageContaining("Did you mean 'where'?");
    assertThatThrownBy(() -> new Users(Map.of("bo.password", "x", "bo.where", " ")))
        .hasMessageContaining("bo.where is empty");
    assertThatThrownBy(() -> new Users(Map.of("bo.where", "shop = 'b'")))
        .hasMessageContaining("bo.password is missing");
  }

  @Test
  void afterAFewFailuresEvenTheRightPasswordWaits() {
    Duration pause = Duration.ofMillis(100);
    Throttle throttle = new Throttle(pause);
    long started = System.nanoTime();
    for (int i = 0; i < Throttle.FREE_FAILURES + 1; i++) {
      assertThat(throttle.attempt("bo", () -> false)).isFalse();
    }
    assertThat(throttle.attempt("bo", () -> true)).isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - started))
        .isGreaterThanOrEqualTo(pause.multipliedBy(2));
  }
}
