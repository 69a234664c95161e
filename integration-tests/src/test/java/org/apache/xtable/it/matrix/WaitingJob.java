package org.apache.xtable.it.matrix;

import org.apache.spark.sql.SparkSession;

/** A {@link SqlJob} that then prints the doctor's findings and its process id, and never ends. */
public final class WaitingJob {
  static final String WAITING = " is the id of the waiting process";

  private WaitingJob() {}

  public static void main(String[] statements) throws InterruptedException {
    SqlJob.main(statements);
    SparkSession.active().sql("CALL xtable.doctor()").collectAsList().forEach(System.out::println);
    System.out.println(ProcessHandle.current().pid() + WAITING);
    Thread.sleep(Long.MAX_VALUE);
  }

  static long pidIn(String output) {
    String line = output.lines().filter(text -> text.endsWith(WAITING)).findFirst().orElseThrow();
    return Long.parseLong(line.replace(WAITING, ""));
  }
}
