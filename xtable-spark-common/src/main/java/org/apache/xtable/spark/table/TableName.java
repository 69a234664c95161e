package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A table's name in a catalog, with as many leading parts as its author gave. */
@AutoValue
public abstract class TableName {
  private static final Pattern PART =
      Pattern.compile("\\s*+(?:`((?:[^`]|``)++)`|([^.`\\s]++))\\s*+");

  public static TableName of(List<String> parts) {
    return new AutoValue_TableName(Collections.unmodifiableList(new ArrayList<>(parts)));
  }

  /** Reads a dotted name, whose parts may be in backticks. Empty if the text is not one. */
  public static Optional<TableName> parse(String text) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    while (part.lookingAt()) {
      parts.add(part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`"));
      if (part.end() == text.length()) {
        return Optional.of(of(parts));
      }
      if (text.charAt(part.end()) != '.') {
        break;
      }
      part.region(part.end() + 1, text.length());
    }
    return Optional.empty();
  }

  public abstract List<String> parts();

  public String first() {
    return parts().get(0);
  }

  public String last() {
    return parts().get(parts().size() - 1);
  }

  /** This name inside a catalog or namespace. */
  public TableName within(List<String> leadingParts) {
    List<String> all = new ArrayList<>(leadingParts);
    all.addAll(parts());
    return of(all);
  }

  /** The first parts of this name. */
  TableName leading(int count) {
    return of(parts().subList(0, count));
  }

  /** What a catalog or namespace of this name holds under a name. */
  TableName child(String name) {
    return of(Collections.singletonList(name)).within(parts());
  }

  /** The parts of a complete name that its catalog knows it by. */
  public List<String> withoutCatalog() {
    return parts().subList(1, parts().size());
  }

  /** The levels between the catalog and the table in a complete name. */
  public List<String> namespace() {
    return parts().subList(1, parts().size() - 1);
  }

  /** Another table of the same namespace. */
  public TableName sibling(String table) {
    return leading(parts().size() - 1).child(table);
  }

  /** Whether this name, in which {@code *} stands for any text within a part, fits another. */
  public boolean matches(TableName other) {
    return Wildcards.match(lowerCaseParts(), other.lowerCaseParts());
  }

  /** The name as SQL takes it. */
  public String quoted() {
    return parts().stream()
        .map(part -> "`" + part.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  private List<String> lowerCaseParts() {
    return parts().stream().map(part -> part.toLowerCase(Locale.ROOT)).collect(Collectors.toList());
  }

  @Override
  public final String toString() {
    return String.join(".", parts());
  }
}
