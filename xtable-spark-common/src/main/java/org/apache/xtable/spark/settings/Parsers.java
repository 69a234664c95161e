package org.apache.xtable.spark.settings;

import static java.util.stream.Collectors.toList;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.network.util.JavaUtils;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.table.TableAddress;

/** Reads the types of value that settings, SQL arguments and flags share. */
public final class Parsers {
  private static final Pattern DURATION = Pattern.compile("(?i)(\\d{1,6})\\s*(ms|s|m|min|h|d)");

  private Parsers() {}

  /** Applies one of the parsers below, and says in its error where the text came from. */
  public static <T> T parse(Function<String, T> parser, String text, String origin) {
    try {
      return parser.apply(text.trim());
    } catch (InvalidSettingException e) {
      throw new InvalidSettingException(origin + ": " + e.getMessage());
    }
  }

  public static boolean flag(String text) {
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Boolean.parseBoolean(text);
    }
    throw expected("true or false", text);
  }

  public static int positive(String text) {
    if (!text.matches("0*[1-9]\\d{0,8}")) {
      throw expected("a whole number from 1 to 999999999", text);
    }
    return Integer.parseInt(text);
  }

  public static SyncMode mode(String text) {
    return constant(SyncMode.values(), text);
  }

  public static TableAddress address(String text) {
    TableAddress address =
        TableAddress.parse(text)
            .filter(parsed -> !isWindowsPath(text))
            .orElseThrow(
                () -> expected("a path such as /warehouse/t, or a name such as db.t", text));
    address.path().ifPresent(Parsers::path);
    return address;
  }

  public static TableAddress pathAddress(String text) {
    return TableAddress.ofPath(path(text));
  }

  /** Returns the text, if Hadoop takes it for a path. */
  public static String path(String text) {
    try {
      new Path(text);
      return text;
    } catch (IllegalArgumentException malformed) {
      throw expected("a path with forward slashes, such as /warehouse/t or s3a://lake/t", text);
    }
  }

  private static boolean isWindowsPath(String text) {
    return !Path.WINDOWS && text.matches("(?s)[A-Za-z]:\\\\.*");
  }

  static Function<String, Integer> either(int one, int other) {
    return text -> {
      if (!text.equals(String.valueOf(one)) && !text.equals(String.valueOf(other))) {
        throw expected(one + " or " + other, text);
      }
      return Integer.parseInt(text);
    };
  }

  static TableFormat format(String text) {
    return constant(TableFormat.values(), text);
  }

  static CatalogSpec.Type catalogType(String text) {
    return constant(CatalogSpec.Type.values(), text);
  }

  static Set<TableFormat> targets(String text) {
    if (text.equalsIgnoreCase("none")) {
      return EnumSet.noneOf(TableFormat.class);
    }
    TableFormat[] allowed = Settings.mirrorFormats();
    Set<TableFormat> formats = EnumSet.noneOf(TableFormat.class);
    list(text.replaceAll("\\s+", ",")).forEach(item -> formats.add(constant(allowed, item)));
    if (formats.isEmpty()) {
      throw expected("one or more of " + names(allowed, ", ") + ", or none", text);
    }
    return formats;
  }

  static List<String> list(String text) {
    return Arrays.stream(text.split("[,\\r\\n]", -1))
        .map(String::trim)
        .filter(item -> !item.isEmpty())
        .collect(toList());
  }

  static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException unknown) {
      throw expected("a time zone, such as UTC, Europe/Paris or +05:30", text);
    }
  }

  public static Duration duration(String text) {
    Matcher matcher = DURATION.matcher(text);
    if (!matcher.matches()) {
      throw expected("a time with its unit, such as 500ms, 30s, 10min or 1h", text);
    }
    return Duration.ofMillis(JavaUtils.timeStringAsMs(matcher.group(1) + matcher.group(2)));
  }

  private static <E extends Enum<E>> E constant(E[] constants, String text) {
    for (E constant : constants) {
      if (constant.name().equalsIgnoreCase(text)) {
        return constant;
      }
    }
    throw expected("one of " + names(constants, ", "), text);
  }

  public static String names(Enum<?>[] constants, String separator) {
    return Arrays.stream(constants).map(Enum::name).collect(Collectors.joining(separator));
  }

  private static InvalidSettingException expected(String what, String text) {
    return new InvalidSettingException("expected " + what + ", but found '" + text + "'.");
  }
}
