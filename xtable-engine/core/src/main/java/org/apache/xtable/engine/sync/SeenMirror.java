package org.apache.xtable.engine.sync;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.Target;

/** What a sync read of one mirror and of its source. To be used once that sync has ended. */
@AutoValue
public abstract class SeenMirror {
  static SeenMirror of(
      TableFormat format,
      SyncContext sync,
      Supplier<Target> target,
      Optional<MirrorSnapshot> mirror,
      boolean isMalformed,
      Optional<SourceVersion> head) {
    return new AutoValue_SeenMirror(format, sync, target, mirror, isMalformed, head);
  }

  public abstract TableFormat format();

  public abstract SyncContext sync();

  public abstract Supplier<Target> target();

  /** The mirror before the sync. Empty if it could not be read. */
  public abstract Optional<MirrorSnapshot> mirror();

  /** Whether it could not be read because its metadata is damaged. */
  public abstract boolean isMalformed();

  /** Empty if the sync did not get as far as reading it. */
  public abstract Optional<SourceVersion> head();
}
