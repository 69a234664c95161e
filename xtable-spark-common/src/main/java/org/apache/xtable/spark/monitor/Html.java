package org.apache.xtable.spark.monitor;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Markup that is safe to send. Text gets into it only by being escaped. */
final class Html {
  /** The password of a path such as {@code s3a://key:secret@bucket}, and not a port. */
  private static final Pattern PASSWORD = Pattern.compile("(://[^/:@\\s]*+:)(?!\\d++/)[^@\\s]*+@");

  private final String markup;

  private Html(String markup) {
    this.markup = markup;
  }

  static Html text(String text) {
    return new Html(
        PASSWORD
            .matcher(text)
            .replaceAll("$1***@")
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("\"", "&quot;")
            .replace("'", "&#39;"));
  }

  /** The opening is a tag's name and its attributes, and never holds a user's text. */
  static Html tag(String opening, Html... children) {
    return tag(opening, Arrays.stream(children));
  }

  static Html tag(String opening, String text) {
    return tag(opening, text(text));
  }

  static Html tag(String opening, Stream<Html> children) {
    String end = "</" + opening.split(" ", 2)[0] + ">";
    return new Html(children.map(Html::toString).collect(joining("", "<" + opening + ">", end)));
  }

  @Override
  public String toString() {
    return markup;
  }
}
