package org.apache.xtable.engine.hold;

import java.util.function.BiConsumer;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;

/** Takes the reader limits that the check of each file finds. */
public interface LimitSink {
  /**
   * Forgets what an earlier check found in the file, and returns the taker of this one's finds. A
   * limit on every query is found in {@link ColumnPath#ROOT}.
   */
  BiConsumer<LimitReason, ColumnPath> checking(Location file);
}
