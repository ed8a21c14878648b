package dev.cairn.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** A report as one HTML file: its data, and the style and the script that draw it. */
public final class ReportPage {
  /** Every page has this, by which it is known from other files. */
  public static final String TITLE = "<title>Cairn report</title>";

  private static final List<String> SCRIPTS =
      List.of(
          "elements.js", "graph.js", "calendar.js", "chart.js", "changes.js", "runs.js", "page.js");

  private ReportPage() {}

  /** The page's policy lets it run its own script only, and load nothing. */
  public static String html(Report report) {
    String style = resource("report.css");
    String script =
        SCRIPTS.stream().map(ReportPage::resource).collect(joining("\n", "\"use strict\";\n", ""));
    // Without a <, no text in the data can end its element.
    String data = Json.write(report).replace("<", "\\u003c");
    return """
        <!doctype html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        %s
        <style>%s</style>
        </head>
        <body>
        <noscript>This report is drawn by JavaScript. cairn status prints the state of the tables.</noscript>
        <script type="application/json" id="report">%s</script>
        <script>%s</script>
        </body>
        </html>"""
        .formatted(digest(style), digest(script), TITLE, style, data, script);
  }

  private static String digest(String text) {
    return "sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text));
  }

  /** A browser reads every line end as a line feed before it checks the digest. */
  private static String resource(String name) {
    try (InputStream in = requireNonNull(ReportPage.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
