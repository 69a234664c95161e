package org.apache.xtable.engine.task;

import static java.util.stream.Collectors.toList;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.parallel.CallingUser;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.vended.GrantedStores;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.apache.xtable.engine.storage.vended.VendedConfiguration;
import org.jspecify.annotations.Nullable;

/** A task and its part of the inputs, as they travel to an executor. */
public final class RemoteTask<I extends Serializable> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FileTask<I, ?> task;
  private final ArrayList<I> inputs;
  private final String tableFolder;
  private final boolean discardsWrites;

  /** It travels here and not in Spark's settings or properties, which its UI and logs show. */
  private final @Nullable StorageGrant grant;

  RemoteTask(FileTask<I, ?> task, List<I> inputs, Storage storage) {
    this.task = task;
    this.inputs = new ArrayList<>(inputs);
    this.tableFolder = storage.tableFolder().toString();
    this.discardsWrites = storage.discardsWrites();
    this.grant = storage.grant().orElse(null);
  }

  /** Runs an encoded task on an executor, and returns the encoded list of its answers. */
  public static byte[] run(byte[] encoded, Configuration hadoop) throws InterruptedException {
    RemoteTask<?> task = decode(encoded);
    if (task.grant == null) {
      return task.runWith(hadoop);
    }
    try (GrantedStores stores = new GrantedStores(task.grant, hadoop)) {
      return task.runWith(new VendedConfiguration(hadoop, () -> Optional.of(stores)));
    }
  }

  private byte[] runWith(Configuration hadoop) throws InterruptedException {
    Storage storage = new Storage(hadoop, tableFolder);
    byte[] answers = encode(answerAll(discardsWrites ? storage.discardingWrites() : storage));
    storage.flush();
    return answers;
  }

  /** Has threads of its own, as the Spark tasks of a large executor would exhaust a shared pool. */
  private List<Answer<?>> answerAll(Storage storage) throws InterruptedException {
    List<Callable<Answer<?>>> calls = new ArrayList<>();
    inputs.forEach(input -> calls.add(() -> answer(input, storage)));
    ExecutorService threads =
        Executors.newFixedThreadPool(
            task.filesAtOnce(), work -> new Thread(CallingUser.carriedInto(work), "xtable-task"));
    try {
      return threads.invokeAll(calls).stream().map(Parallel::resultOf).collect(toList());
    } finally {
      threads.shutdownNow();
    }
  }

  private Answer<?> answer(I input, Storage storage) {
    try {
      return new Answer<>(task.run(input, storage), "");
    } catch (RuntimeException problem) {
      return new Answer<>(null, Causes.describe(problem));
    }
  }

  static byte[] encode(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream output = new ObjectOutputStream(bytes)) {
      output.writeObject(value);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "A task, its inputs and its results must be serializable", e);
    }
    return bytes.toByteArray();
  }

  /** Java looks classes up in the loader of this method's class, which is the engine's. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T decode(byte[] bytes) {
    try (ObjectInputStream input = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return (T) input.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The driver and an executor may have different bundles", e);
    }
  }

  /** One file's result, or why there is none. */
  static final class Answer<R extends Serializable> implements Serializable {
    private static final long serialVersionUID = 1L;

    final @Nullable R result;
    final String failure;

    Answer(@Nullable R result, String failure) {
      this.result = result;
      this.failure = failure;
    }
  }
}
