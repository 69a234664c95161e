package org.apache.xtable.engine.format.hudi.merge;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.exception.HoodieException;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the job's own Hudi and Avro, whose classes are not the engine's. Records cross as bytes,
 * so a payload class meets just the release that it was written for.
 */
final class JobHudi {
  /** A call by reflection. */
  private interface Call<T> {
    T run() throws ReflectiveOperationException;
  }

  private final ClassLoader job;
  private final String className;
  private final Constructor<?> constructor;
  private final Map<String, Method> methods = new HashMap<>();
  private final Map<Schema, Object> jobsSchemas = new HashMap<>();
  private final Map<Object, Schema> enginesSchemas = new HashMap<>();

  JobHudi(ClassLoader job, String className) {
    this.job = job;
    this.className = className;
    this.constructor =
        calling(
            () ->
                job.loadClass(className)
                    .getConstructor(classLike(GenericRecord.class), Comparable.class));
  }

  Object newPayload(@Nullable Object record, Object orderingValue) {
    return calling(() -> constructor.newInstance(record, orderingValue));
  }

  /**
   * Calls the job's method that is like one of the engine's. The target is null for a static one.
   */
  Object call(Class<?> owner, String name, @Nullable Object target, @Nullable Object... arguments) {
    return calling(() -> methodOf(owner, name, arguments.length).invoke(target, arguments));
  }

  /** Goes by the number of parameters, as their types differ between releases. */
  private Method methodOf(Class<?> owner, String name, int parameters)
      throws ReflectiveOperationException {
    String key = name + parameters;
    Method method = methods.get(key);
    if (method == null) {
      method =
          Stream.of(classLike(owner).getMethods())
              .filter(each -> each.getName().equals(name) && each.getParameterCount() == parameters)
              .findFirst()
              .orElseThrow(() -> new NoSuchMethodException(name));
      methods.put(key, method);
    }
    return method;
  }

  Object fieldOf(Object record, String name) {
    return calling(
        () -> classLike(GenericRecord.class).getMethod("get", String.class).invoke(record, name));
  }

  boolean isInstance(Class<?> type, Object value) {
    return calling(() -> classLike(type).isInstance(value));
  }

  private Class<?> classLike(Class<?> ofEngine) throws ClassNotFoundException {
    return job.loadClass(ofEngine.getName());
  }

  @Nullable Object toJob(@Nullable Schema schema) {
    return schema == null
        ? null
        : jobsSchemas.computeIfAbsent(
            schema,
            key ->
                calling(
                    () -> {
                      Class<?> parser = classLike(Schema.Parser.class);
                      Object lenient =
                          parser
                              .getMethod("setValidateDefaults", boolean.class)
                              .invoke(parser.getConstructor().newInstance(), false);
                      return parser
                          .getMethod("parse", String.class)
                          .invoke(lenient, key.toString());
                    }));
  }

  Object toJob(IndexedRecord record) {
    return call(
        HoodieAvroUtils.class,
        "bytesToAvro",
        null,
        HoodieAvroUtils.avroToBytes(record),
        toJob(record.getSchema()));
  }

  /** Hudi's mark for a record that is to be ignored has no schema, and cannot be written. */
  IndexedRecord toEngine(Object record) throws IOException {
    if (record.getClass().getName().equals(((Object) HoodieRecord.SENTINEL).getClass().getName())) {
      return HoodieRecord.SENTINEL;
    }
    Schema schema =
        enginesSchemas.computeIfAbsent(
            call(GenericContainer.class, "getSchema", record),
            key -> new Schema.Parser().setValidateDefaults(false).parse(key.toString()));
    return HoodieAvroUtils.bytesToAvro(
        (byte[]) call(HoodieAvroUtils.class, "avroToBytes", null, record), schema);
  }

  private <T> T calling(Call<T> call) {
    try {
      return call.run();
    } catch (ReflectiveOperationException | LinkageError e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new HoodieException("The payload class " + className + " failed", cause);
    }
  }
}
