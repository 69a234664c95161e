package org.apache.xtable.spark;

import org.apache.xtable.engine.api.PublicApi;

/** A statement was refused before it started, because it would have changed a mirror. */
@PublicApi
public final class ReadOnlyMirrorException extends UnsupportedOperationException {
  private static final long serialVersionUID = 1L;

  public ReadOnlyMirrorException(String message) {
    super(message);
  }
}
