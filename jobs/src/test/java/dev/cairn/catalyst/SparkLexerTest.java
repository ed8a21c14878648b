package dev.cairn.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.text.SqlTokens;
import dev.cairn.text.SqlTokens.Kind;
import dev.cairn.text.SqlTokens.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.antlr.v4.runtime.CharStreams;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.junit.jupiter.api.Test;

/** Holds {@link SqlTokens} equal to Spark's lexer. {@code -Dseed=N -Dtexts=N} tries other texts. */
class SparkLexerTest {
  private static final List<String> PIECES =
      List.of(
          "/*", "/*", "*/", "*/", "/*+", "--", "'", "'", "\"", "`", "``", "\\", "\\\n", "\n", "\r",
          " ", "\t", "/", "*", "+", "-", ".", "<", "=", ">", "(", ";", "{", "r", "r'", "x", "e",
          "e-", "d", "bd", "f", "l", "s", "y", "_", "0", "17", "1.", ".5", "select", "😀");

  @Test
  void generatedTextSplitsWhereSparkSplitsIt() {
    long seed = Long.getLong("seed", 1);
    Random random = new Random(seed);
    for (int i = 0; i < Integer.getInteger("texts", 20_000); i++) {
      String sql =
          random
              .ints(1 + random.nextInt(12), 0, PIECES.size())
              .mapToObj(PIECES::get)
              .collect(joining());
      // Spark's parser gives its lexer the text in upper case.
      String upper = sql.toUpperCase(Locale.ROOT);
      SqlBaseLexer lexer = new SqlBaseLexer(CharStreams.fromString(upper));
      List<Token> expected = tokensOf(lexer);
      List<Token> tokens = SqlTokens.of(sql);

      assertThat(tokens.stream().map(Token::text).collect(joining())).isEqualTo(sql);
      assertThat(tokens.stream().anyMatch(Token::isUnclosedComment))
          .as("an unclosed comment, with seed %d in: %s", seed, sql)
          .isEqualTo(lexer.has_unclosed_bracketed_comment);
      assertThat(
              tokens.stream()
                  .filter(token -> token.kind() != Kind.BLANK && !token.isUnclosedComment())
                  .map(token -> new Token(token.kind(), token.text().toUpperCase(Locale.ROOT))))
          .as("seed %d: %s", seed, sql)
          .isEqualTo(expected);
    }
  }

  /** Returns what the parser sees, without hints and with operators split into characters. */
  private static List<Token> tokensOf(SqlBaseLexer lexer) {
    List<Token> tokens = new ArrayList<>();
    int hint = -1;
    for (var token : lexer.getAllTokens()) {
      if (token.getChannel() == SqlBaseLexer.HIDDEN) {
        continue;
      }
      Kind kind = kindOf(token.getType(), token.getText());
      if (token.getType() == SqlBaseLexer.HENT_START && hint < 0) {
        hint = tokens.size();
      }
      if (token.getType() == SqlBaseLexer.HENT_END && hint >= 0) {
        tokens.subList(hint, tokens.size()).clear();
        hint = -1;
      } else if (kind == Kind.SYMBOL) {
        token
            .getText()
            .codePoints()
            .forEach(c -> tokens.add(new Token(kind, Character.toString(c))));
      } else {
        tokens.add(new Token(kind, token.getText()));
      }
    }
    return tokens;
  }

  private static Kind kindOf(int type, String text) {
    if (type == SqlBaseLexer.STRING_LITERAL || type == SqlBaseLexer.DOUBLEQUOTED_STRING) {
      return Kind.TEXT;
    }
    if (type >= SqlBaseLexer.BIGINT_LITERAL && type <= SqlBaseLexer.BIGDECIMAL_LITERAL) {
      return Kind.NUMBER;
    }
    return type == SqlBaseLexer.BACKQUOTED_IDENTIFIER || text.matches("\\w+")
        ? Kind.NAME
        : Kind.SYMBOL;
  }
}
