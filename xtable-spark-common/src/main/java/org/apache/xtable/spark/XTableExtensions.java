package org.apache.xtable.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.spark.trigger.DriverRuntime;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * For {@code spark.sql.extensions}: adds the {@code CALL xtable.…} procedures, refuses writes to
 * mirrors, and starts automatic syncs as {@link XTableSyncListener} does.
 */
@PublicApi
public final class XTableExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @PublicApi
  public XTableExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    DriverRuntime.extend(extensions, ReadOnlyMirrorException::new);
    return BoxedUnit.UNIT;
  }
}
