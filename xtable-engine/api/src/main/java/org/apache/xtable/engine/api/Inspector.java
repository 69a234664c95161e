package org.apache.xtable.engine.api;

import java.util.List;

/** Examines a table and its mirrors afresh from storage. Problems are returned, not thrown. */
public interface Inspector {
  /** One result per target, except the source's own format. Writes nothing. */
  List<MirrorStatus> status();

  /** Compares each mirror with the source version that it names. Writes nothing. */
  List<Verification> verify();

  /**
   * Checks what a sync needs. Creates a file in each of the mirrors' folders, and deletes it again.
   */
  List<Finding> diagnose();
}
