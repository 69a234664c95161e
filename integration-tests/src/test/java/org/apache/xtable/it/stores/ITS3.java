package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.api.Test;

/**
 * Two drivers on S3Proxy. The job has hadoop-aws 3.3.4. The rival has 3.4.2, and names every table
 * with {@code s3://}.
 */
class ITS3 extends StoreContract {
  private S3Gateway s3;

  @Override
  void startStore() throws IOException {
    s3 = closedAtTheEnd(new S3Gateway());
  }

  @Override
  SparkLaunch client(SparkLine line) {
    SparkLaunch launch = s3.client(line).part("s3");
    return line.equals(RIVALS_LINE) ? launch.conf("spark.hadoop.fs.s3.impl", Tables.S3A) : launch;
  }

  @Override
  String root() {
    return "s3a://" + S3Gateway.LAKE;
  }

  @Override
  String respelled(String path) {
    return path.replace("s3a:", "s3:");
  }

  @Override
  List<String> secrets() {
    return List.of(S3Proxy.SECRET_KEY);
  }

  @Test
  void aLeaseLetsOneOfTwoProcessesCommitWhereTheServerIgnoresTheCondition() {
    assertThat(race("s3a://" + S3Gateway.IGNORING))
        .contains("storage WARNING", "The server ignores If-None-Match");
  }

  @Test
  void aFooterTakesOneRequest() {
    String path = root() + "/footers";
    tables.append(DELTA, path);
    long heads = dataFileRequests("HEAD");
    long gets = dataFileRequests("GET");

    Tables.assertStatus(asRival(DELTA, path).run(), SyncStatus.SYNCED);

    assertThat(dataFileRequests("HEAD")).isEqualTo(heads);
    assertThat(dataFileRequests("GET") - gets)
        .isPositive()
        .isEqualTo(tables.count(path + "/part-*.parquet"));
  }

  private long dataFileRequests(String method) {
    return s3.calls(".*/footers/part-.*\\.parquet").stream()
        .filter(call -> call.method().equals(method))
        .count();
  }
}
