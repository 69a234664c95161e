package org.apache.xtable.spark.compatibility;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.spark.table.Namespaces;
import org.jspecify.annotations.Nullable;

/**
 * An older line's adapter on a Spark that is newer than the release. It is loaded on first use, so
 * a table that is given by path needs none, and a call that no longer links names the remedy.
 */
final class BorrowedAdapter implements InvocationHandler {
  private final Supplier<?> target;
  private final String limits;

  private BorrowedAdapter(Supplier<?> target, String limits) {
    this.target = target;
    this.limits = limits;
  }

  /**
   * Returns an adapter that passes each call to that of {@code line}.
   *
   * @param limits what the release cannot do on this Spark, for errors
   */
  static SparkAdapter of(Optional<Line> line, String limits) {
    return guard(
        SparkAdapter.class,
        () -> Adapters.create(line.orElseThrow(() -> cannotLookUp(limits, null))),
        limits);
  }

  private static <T> T guard(Class<T> type, Supplier<?> target, String limits) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new BorrowedAdapter(target, limits)));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      Object result = call(method, arguments);
      return result instanceof Namespaces ? guard(Namespaces.class, () -> result, limits) : result;
    } catch (LinkageError e) {
      throw cannotLookUp(limits, e);
    }
  }

  private @Nullable Object call(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target.get(), arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static IllegalStateException cannotLookUp(String limits, @Nullable LinkageError cause) {
    return new IllegalStateException(
        "This XTable jar cannot look up names in this Spark's catalogs, so give each table by its path. "
            + limits,
        cause);
  }
}
