package org.apache.xtable.engine.side;

import com.google.auto.value.AutoValue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * The side files that one version of a mirror names. A mirror that has just its source's files
 * stores none.
 */
@AutoValue
public abstract class SideTotals {
  public static final String KEY = "xtable.sideFileTotals";
  public static final SideTotals ZERO = new AutoValue_SideTotals(0, 0, false);

  private static final String REPEATS = ",repeats";
  private static final Pattern TEXT =
      Pattern.compile("files=(-?\\d{1,18}),bytes=(-?\\d{1,18})(" + REPEATS + ")?");

  public static SideTotals parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new MalformedException("the value of '" + KEY + "' is not a count and a size");
    }
    return ZERO.plus(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)))
        .withRepeats(parts.group(3) != null);
  }

  public abstract long files();

  public abstract long bytes();

  /** Whether the source's version lists a file twice, so that only a comparison can move on. */
  public abstract boolean hasRepeats();

  public SideTotals withRepeats(boolean has) {
    return new AutoValue_SideTotals(files(), bytes(), has);
  }

  public SideTotals plus(long moreFiles, long moreBytes) {
    return new AutoValue_SideTotals(files() + moreFiles, bytes() + moreBytes, hasRepeats());
  }

  public String toText() {
    return "files=" + files() + ",bytes=" + bytes() + (hasRepeats() ? REPEATS : "");
  }
}
