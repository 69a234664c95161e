package org.apache.xtable.spark.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Converts collections in ways that compile against both Scala 2.12 and 2.13. */
public final class ScalaCollections {
  private ScalaCollections() {}

  public static <T> List<T> toJava(scala.collection.Iterable<T> items) {
    return toJava(items.iterator());
  }

  public static <T> List<T> toJava(scala.collection.Iterator<T> items) {
    List<T> list = new ArrayList<>();
    while (items.hasNext()) {
      list.add(items.next());
    }
    return list;
  }

  public static <T> Optional<T> toJava(scala.Option<T> option) {
    return option.isDefined() ? Optional.ofNullable(option.get()) : Optional.empty();
  }

  /** The items of a given type in a field that holds a Scala sequence. */
  public static <T> List<T> inField(Object owner, String field, Class<T> type) {
    List<T> found = new ArrayList<>();
    Optional<?> items = Fields.read(owner, field, scala.collection.Seq.class);
    if (items.isPresent()) {
      toJava((scala.collection.Seq<?>) items.get()).stream()
          .filter(type::isInstance)
          .forEach(item -> found.add(type.cast(item)));
    }
    return found;
  }
}
