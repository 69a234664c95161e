package org.apache.xtable.engine.storage.s3;

import static java.util.Objects.requireNonNull;

import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.retry.RetryPolicy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has one S3A stream send {@code If-None-Match: *}, for which hadoop-aws has no option before
 * 3.4.2. The connector still builds and sends each request, so the job's encryption, ACL, storage
 * class and auditing all apply. Only the stream's own {@code WriteOperationHelper} is changed.
 */
final class ConditionedStream {
  private static final Logger LOG = LoggerFactory.getLogger(ConditionedStream.class);
  private static final String HEADER = "If-None-Match";
  private static final String ANY_OBJECT = "*";

  private final Reflected helper;

  /** The key and the id of a multipart upload, once it is being completed. */
  private volatile Object @Nullable [] upload;

  /** Takes a stream to which nothing has been written yet. */
  ConditionedStream(FSDataOutputStream output) throws ReflectiveOperationException {
    OutputStream stream = output;
    while (stream instanceof FSDataOutputStream) {
      stream = ((FSDataOutputStream) stream).getWrappedStream();
    }
    this.helper = new Reflected(stream).read("writeOperationHelper");
    watchRequests();
    limitRetries();
  }

  private void watchRequests() throws ReflectiveOperationException {
    Field field = helper.field("requestFactory");
    Object factory = requireNonNull(field.get(helper.target()));
    InvocationHandler handler = (proxy, method, arguments) -> build(factory, method, arguments);
    Class<?> type = field.getType();
    field.set(
        helper.target(),
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private @Nullable Object build(Object factory, Method method, Object @Nullable [] arguments)
      throws Throwable {
    Object request;
    try {
      request = method.invoke(factory, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
    boolean completes = method.getName().startsWith("newCompleteMultipartUploadRequest");
    if (completes) {
      upload = new Object[] {requireNonNull(arguments)[0], arguments[1]};
    }
    if (completes || method.getName().startsWith("newPutObjectRequest")) {
      try {
        addHeader(new Reflected(requireNonNull(request)), method.getName().endsWith("Builder"));
      } catch (ReflectiveOperationException e) {
        throw new UnexpectedInternals(e);
      }
    }
    return request;
  }

  /** Version 1 of the SDK has mutable requests, and version 2 has builders. */
  private static void addHeader(Reflected request, boolean isBuilder)
      throws ReflectiveOperationException {
    if (!isBuilder) {
      request.call("putCustomRequestHeader", HEADER, ANY_OBJECT);
      return;
    }
    String overrides = "overrideConfiguration";
    if (request.call(overrides) == null) {
      request.call(overrides, (Consumer<Object>) empty -> {});
    }
    // The overrides that are there hold the job's timeouts.
    Reflected changed =
        request.get(overrides).get("toBuilder").get("putHeader", HEADER, ANY_OBJECT);
    request.call(overrides, changed.get("build").target());
  }

  /**
   * Leaves these answers to the caller. Before 3.4.1, S3A would repeat a refused request for many
   * seconds, and could not read a buffer in memory a second time.
   */
  private void limitRetries() throws ReflectiveOperationException {
    Reflected invoker = helper.read("invoker");
    RetryPolicy ofJob = (RetryPolicy) invoker.get("getRetryPolicy").target();
    RetryPolicy limited =
        (failure, retries, failovers, isIdempotent) -> {
          HttpStatus status = new HttpStatus(failure);
          return status.isFinal() || status.asksForRetry()
              ? RetryPolicy.RetryAction.FAIL
              : ofJob.shouldRetry(failure, retries, failovers, isIdempotent);
        };
    Class<?> type = invoker.target().getClass();
    Method callback = type.getMethod("getRetryCallback");
    Object replacement =
        type.getConstructor(RetryPolicy.class, callback.getReturnType())
            .newInstance(limited, callback.invoke(invoker.target()));
    helper.field("invoker").set(helper.target(), replacement);
  }

  /** Deletes the parts of a refused upload, which hadoop-aws 3.3 would leave to be paid for. */
  void discardParts() {
    Object[] keyAndId = upload;
    try {
      if (keyAndId != null) {
        helper.call("abortMultipartCommit", keyAndId);
      }
    } catch (ReflectiveOperationException e) {
      LOG.debug("Could not abort a multipart upload", e);
    }
  }
}
