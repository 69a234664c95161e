package org.apache.xtable.engine.sync.change;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;

/** Which files a mirror wants. All of its functions run on the source's thread. */
final class Query {
  /** The version to list, or the two versions that a change lies between. */
  private final List<Position> subject;

  private final Consumer<FileChangeSink> reading;
  private final UnaryOperator<FileChangeSink> filter;
  private final Predicate<DataFile> needsFooter;

  /**
   * Describes a read.
   *
   * @param reading reads the subject, once for all the mirrors that ask for it
   * @param filter passes on the files that this mirror wants
   * @param needsFooter tells the added files whose columns the mirror will check
   */
  Query(
      List<Position> subject,
      Consumer<FileChangeSink> reading,
      UnaryOperator<FileChangeSink> filter,
      Predicate<DataFile> needsFooter) {
    this.subject = subject;
    this.reading = reading;
    this.filter = filter;
    this.needsFooter = needsFooter;
  }

  boolean isOfListing() {
    return subject.size() == 1;
  }

  boolean readsTheSameAs(Query other) {
    return subject.equals(other.subject);
  }

  void read(FileChangeSink sink) {
    reading.accept(sink);
  }

  FileChangeSink filtering(FileChangeSink sink) {
    return filter.apply(sink);
  }

  boolean needsFooter(DataFile file) {
    return file.hasMetricsInFooter() || needsFooter.test(file);
  }
}
