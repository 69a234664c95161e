package org.apache.xtable.spark.rows;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.spark.interop.ScalaCollections;
import scala.Option;

/**
 * Makes sessions for readers. The job's own will not do: it may lack a format's extension, and
 * readers change the settings of the session that they run in.
 */
final class ReaderSessions {
  /** These settings could make a reader take another catalog, branch or version, or skip files. */
  private static final Pattern NOT_INHERITED =
      Pattern.compile(
          "spark\\.sql\\.(catalog\\..*|defaultCatalog|files\\.ignore(Missing|Corrupt)Files)"
              + "|spark\\.wap\\..*|(spark\\.)?(hoodie\\..*|as\\.of\\.instant)|spark\\.datasource\\..*");

  private ReaderSessions() {}

  /** Makes a session with the job's other settings, which may hold the credentials for storage. */
  static SparkSession beside(SparkSession job, SparkSessionExtensions extensions) {
    SparkSession session = create(job, extensions);
    SQLConf settings = session.sessionState().conf();
    ScalaCollections.toMap(job.sessionState().conf().getAllConfs())
        .forEach(settings::setConfString);
    ScalaCollections.toMap(settings.getAllConfs()).keySet().stream()
        .filter(key -> NOT_INHERITED.matcher(key).matches())
        .forEach(settings::unsetConf);
    return session;
  }

  /**
   * Spark's builder can make a second session with other extensions only while the JVM has no
   * default one, and other threads of the job rely on that. So this calls the constructor, which
   * takes a context, shared state, a parent's state, extensions, and one or two maps of options.
   */
  private static SparkSession create(SparkSession job, SparkSessionExtensions extensions) {
    for (Class<?> type = job.getClass(); type != null; type = type.getSuperclass()) {
      for (Constructor<?> constructor : type.getConstructors()) {
        Class<?>[] parameters = constructor.getParameterTypes();
        if (parameters.length > 3 && parameters[3] == SparkSessionExtensions.class) {
          Object[] arguments = new Object[parameters.length];
          arguments[0] = job.sparkContext();
          arguments[1] = Option.apply(job.sharedState());
          arguments[2] = Option.empty();
          arguments[3] = extensions;
          Arrays.fill(
              arguments, 4, arguments.length, scala.collection.immutable.Map$.MODULE$.empty());
          try {
            return (SparkSession) constructor.newInstance(arguments);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Spark refuses to make a session for the reader", e);
          }
        }
      }
    }
    throw new IllegalStateException(
        "This Spark has no known way to make a session with extensions");
  }
}
