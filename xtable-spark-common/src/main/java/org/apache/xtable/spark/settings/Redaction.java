package org.apache.xtable.spark.settings;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.spark.interop.ScalaCollections;
import scala.Option;
import scala.util.matching.Regex;

/**
 * Has Spark hide the secrets of catalogs in its UI and event log. Spark hides a setting whose key
 * or value matches a pattern, and so also a command line that names such a key.
 */
public final class Redaction {
  public static final String PATTERN_KEY = "spark.redaction.regex";
  static final String EVENT_LOG_KEY = "spark.eventLog.enabled";
  private static final String TEXT_PATTERN_KEY = "spark.redaction.string.regex";
  private static final String PLAN_PATTERN_KEY = "spark.sql.redaction.string.regex";

  private static final String SECRET_OPTION =
      "\\.catalog\\.[^.\\s]+\\.(?:[\\w.-]*(?:secret|password|token\\b|credential(?![\\w.-]))|header\\.)";
  private static final Pattern OUR_SECRET = Pattern.compile("(?i)spark\\.xtable" + SECRET_OPTION);
  private static final String ANY_SECRET = "(?i:spark\\.(?:xtable|sql)" + SECRET_OPTION + ")";

  /**
   * Our pattern goes first if it was added before Spark logged the job's settings, and otherwise
   * last. {@link #reachesEventLog} tells the two cases apart by that.
   */
  private static final String ADDED_IN_TIME = ANY_SECRET + "|";

  private static final String ADDED_LATER = "|" + ANY_SECRET;

  private Redaction() {}

  /** Hides secrets for a context that has not logged its settings yet. */
  public static void coverBeforeStart(SparkConf conf) {
    String pattern = conf.get(PATTERN_KEY, sparksPattern());
    if (!pattern.contains(ANY_SECRET)) {
      conf.set(PATTERN_KEY, ADDED_IN_TIME + pattern);
    }
    cover(conf);
  }

  /** Hides secrets for a running context, whose UI reads the pattern anew for each page. */
  public static void cover(SparkConf context) {
    context.set(PATTERN_KEY, extended(context.get(PATTERN_KEY, sparksPattern())));
    context.set(
        PLAN_PATTERN_KEY,
        extendedForPlans(context.get(PLAN_PATTERN_KEY, context.get(TEXT_PATTERN_KEY, ""))));
  }

  /** Hides secrets for a session, whose settings and SET statements show with each query. */
  public static void cover(SQLConf session, SparkConf context) {
    Option<Regex> forPlans = session.stringRedactionPattern();
    session.setConfString(
        PLAN_PATTERN_KEY, extendedForPlans(forPlans.isDefined() ? forPlans.get().regex() : ""));
    session.setConfString(
        PATTERN_KEY, extended(session.getConfString(PATTERN_KEY, sparksPattern())));
    coverInJobs(session.getAllConfs(), context);
  }

  /**
   * Spark logs a session's settings with each job, and hides only the keys that the context has
   * too. So this gives the context each secret's key with a blank value, which we read as unset.
   */
  public static void coverInJobs(
      scala.collection.immutable.Map<String, String> settings, SparkConf context) {
    for (String key : ScalaCollections.toMap(settings).keySet()) {
      if (OUR_SECRET.matcher(key).lookingAt()) {
        context.setIfMissing(key, "");
      }
    }
  }

  /** Whether Spark logged this secret before our extension could add to the pattern. */
  static boolean reachesEventLog(String key, String value, Map<String, String> job) {
    if (!Boolean.parseBoolean(job.get(EVENT_LOG_KEY)) || !OUR_SECRET.matcher(key).lookingAt()) {
      return false;
    }
    Pattern atLaunch =
        Pattern.compile(
            Optional.ofNullable(job.get(PATTERN_KEY))
                .orElseGet(Redaction::sparksPattern)
                .replace(ADDED_LATER, ""));
    return !atLaunch.matcher(key).find() && !atLaunch.matcher(value).find();
  }

  private static String extended(String pattern) {
    return pattern.contains(ANY_SECRET) ? pattern : pattern + ADDED_LATER;
  }

  /** In a plan, the value is the rest of its key's line. */
  private static String extendedForPlans(String pattern) {
    return pattern.contains(ANY_SECRET)
        ? pattern
        : (pattern.isEmpty() ? "" : pattern + "|") + ANY_SECRET + ".*";
  }

  private static String sparksPattern() {
    return package$.MODULE$.SECRET_REDACTION_PATTERN().defaultValueString();
  }
}
