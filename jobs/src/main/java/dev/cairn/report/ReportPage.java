package dev.cairn.report;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.Json;
import dev.cairn.text.Resources;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A page as one HTML file, with the style and the script that draw a report. Its policy lets it run
 * that script only.
 */
public final class ReportPage {
  /** Every report has this, by which it is known from other files. */
  public static final String TITLE = "<title>Cairn report</title>";

  private static final List<String> SCRIPTS =
      List.of(
          "elements.js", "graph.js", "calendar.js", "chart.js", "changes.js", "runs.js", "page.js");

  private ReportPage() {}

  /** Returns a page that holds a report's data, and loads nothing. */
  public static String html(Report report) {
    // Without a <, no text in the data can end its element.
    String data = Json.write(report).replace("<", "\\u003c");
    return page(
        "",
        List.of(resource("report.js")),
        "",
        "<script type=\"application/json\" id=\"report\">" + data + "</script>");
  }

  /** Returns a page with further scripts, which may ask the server that it comes from. */
  public static String live(String style, List<String> scripts) {
    return page(
        style,
        scripts,
        "; connect-src 'self'; img-src data:",
        "<link rel=\"icon\" href=\"data:,\">");
  }

  private static String page(
      String moreStyle, List<String> moreScripts, String morePolicy, String body) {
    String style = resource("report.css") + moreStyle;
    String script =
        Stream.concat(SCRIPTS.stream().map(ReportPage::resource), moreScripts.stream())
            .collect(joining("\n", "\"use strict\";\n", ""));
    return """
        <!doctype html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'%s">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        %s
        <style>%s</style>
        </head>
        <body>
        <noscript>This page is drawn by JavaScript. cairn status prints the state of the tables.</noscript>
        %s
        <script>%s</script>
        </body>
        </html>"""
        .formatted(digest(style), digest(script), morePolicy, TITLE, style, body, script);
  }

  private static String digest(String text) {
    return "sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text));
  }

  private static String resource(String name) {
    return Resources.text(ReportPage.class, name);
  }
}
