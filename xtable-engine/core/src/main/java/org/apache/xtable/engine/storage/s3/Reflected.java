package org.apache.xtable.engine.storage.s3;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object of the job's connector, whose classes differ from one version to the next. */
final class Reflected {
  private final Object target;

  Reflected(Object target) {
    this.target = target;
  }

  Object target() {
    return target;
  }

  Field field(String name) throws NoSuchFieldException {
    Field field = target.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  Reflected read(String name) throws ReflectiveOperationException {
    return new Reflected(requireNonNull(field(name).get(target), name));
  }

  /** Calls a public method that returns an object. */
  Reflected get(String name, Object... arguments) throws ReflectiveOperationException {
    return new Reflected(requireNonNull(call(name, arguments), name));
  }

  @Nullable Object call(String name, Object... arguments) throws ReflectiveOperationException {
    Method method =
        Stream.of(target.getClass().getMethods())
            .filter(found -> found.getName().equals(name) && accepts(found, arguments))
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodException(target.getClass().getName() + "." + name));
    // The SDK's builders are public interfaces of classes that are not.
    method.setAccessible(true);
    return method.invoke(target, arguments);
  }

  private static boolean accepts(Method method, Object[] arguments) {
    Class<?>[] types = method.getParameterTypes();
    return types.length == arguments.length
        && IntStream.range(0, types.length).allMatch(at -> types[at].isInstance(arguments[at]));
  }
}
