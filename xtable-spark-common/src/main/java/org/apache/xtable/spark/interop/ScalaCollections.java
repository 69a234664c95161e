package org.apache.xtable.spark.interop;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import scala.Tuple2;

/** Converts collections through the few methods that Scala 2.12 and 2.13 both have. */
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

  /** Returns a copy, which the caller may change. */
  public static <K, V> Map<K, V> toMap(scala.collection.Iterable<Tuple2<K, V>> entries) {
    Map<K, V> map = new HashMap<>();
    toJava(entries).forEach(entry -> map.put(entry._1(), entry._2()));
    return map;
  }

  /** The items of a given type in a field that holds a Scala sequence. */
  public static <T> List<T> inField(Object owner, String field, Class<T> type) {
    Optional<?> items = Fields.read(owner, field, scala.collection.Seq.class);
    return items.isPresent()
        ? toJava((scala.collection.Seq<?>) items.get()).stream()
            .filter(type::isInstance)
            .map(type::cast)
            .collect(toList())
        : Collections.emptyList();
  }
}
