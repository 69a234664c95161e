package org.apache.xtable.engine.storage.io;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.xtable.engine.api.support.Causes;

/** Credentials that are in use, which a store or its client may quote when it refuses a call. */
public final class HiddenSecrets implements AutoCloseable {
  private static final Set<HiddenSecrets> IN_USE = ConcurrentHashMap.newKeySet();

  private final Collection<String> secrets;

  private HiddenSecrets(Collection<String> secrets) {
    this.secrets = secrets;
  }

  /** Keeps them out of every {@link StoreFailure}, until the result is closed. */
  public static HiddenSecrets of(Collection<String> secrets) {
    HiddenSecrets hidden = new HiddenSecrets(secrets);
    IN_USE.add(hidden);
    return hidden;
  }

  /** The failure itself, unless it quotes a secret. Then only its text is kept, without that. */
  static Throwable removedFrom(Throwable failure) {
    if (IN_USE.isEmpty()) {
      return failure;
    }
    String text =
        Causes.chain(failure).stream().map(Throwable::toString).collect(joining(", caused by "));
    String safe =
        IN_USE.stream()
            .flatMap(hidden -> hidden.secrets.stream())
            .filter(text::contains)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .reduce(text, (rest, secret) -> rest.replace(secret, "***"));
    return safe.equals(text) ? failure : new IOException(safe);
  }

  @Override
  public void close() {
    IN_USE.remove(this);
  }
}
