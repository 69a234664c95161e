package org.apache.xtable.spark.steering;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hudi.callback.HoodieClientInitCallback;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.xtable.spark.sync.SyncLog;

/**
 * Turns on three-level lists for one of Hudi's write clients. No write option reaches Hudi's Avro
 * writer, which asks only the client's own copy of the Hadoop configuration. Hudi runs this
 * callback on the driver, as it creates the client. No other class of ours links against the job's
 * Hudi.
 */
public final class HudiClientHook implements HoodieClientInitCallback {
  /** This method gives each client a configuration of its own. Other callers may share one. */
  private static final String CLIENT_FACTORY = "org.apache.hudi.DataSourceUtils.createHoodieClient";

  private static final SyncLog LOG = new SyncLog();

  /** Hudi creates one for each client. */
  public HudiClientHook() {}

  /**
   * Makes this class the inferred default of Hudi's option for callbacks, which a user's value
   * overrides and no table stores. Hudi's global properties are no way to do that: loading them
   * early would cache file systems that lack the job's settings.
   */
  static void install(Predicate<Map<String, String>> needsThreeLevels) {
    String name = HudiClientHook.class.getName();
    Function<HoodieConfig, Option<String>> inference =
        write ->
            ListSteering.isCalledFrom(CLIENT_FACTORY) && needsThreeLevels.test(optionsOf(write))
                ? Option.of(name)
                : Option.empty();
    try {
      // Whatever a later Hudi has changed must fail here, and not in the job's write.
      HoodieClientInitCallback.class.getMethod("call", BaseHoodieClient.class);
      optionsOf(new HoodieConfig());
      showToHudi(HudiClientHook.class);
      accessible(ConfigProperty.class, "inferFunction")
          .set(HoodieWriteConfig.CLIENT_INIT_CALLBACK_CLASS_NAMES, Option.of(inference));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This release of Hudi has changed: " + e, e);
    }
  }

  /** Hudi looks only in its own class loader, which is often a parent of ours. */
  @SuppressWarnings("unchecked")
  static void showToHudi(Class<?> ours) throws ReflectiveOperationException {
    ((Map<String, Class<?>>) accessible(ReflectionUtils.class, "CLAZZ_CACHE").get(null))
        .put(ours.getName(), ours);
  }

  private static Field accessible(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Map<String, String> optionsOf(HoodieConfig write) {
    Map<String, String> options = new HashMap<>();
    write.getProps().forEach((key, value) -> options.put(key.toString(), value.toString()));
    return options;
  }

  @Override
  public void call(BaseHoodieClient client) {
    try {
      StorageConfiguration<?> hadoop = client.getEngineContext().getStorageConf();
      if (!hadoop.getString(ListSteering.TWO_LEVELS).isPresent()) {
        client.getConfig().getProps().put(CheckedWriteSupport.OPTION, new CheckedWriteSupport());
        hadoop.set(ListSteering.TWO_LEVELS, "false");
      }
    } catch (RuntimeException | LinkageError e) {
      LOG.problem("XTable could not give Hudi three-level lists. The job goes on. Cause: " + e);
    }
  }
}
