package org.apache.xtable.engine.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;

class ParallelTest {
  private static final int CALLS = 4;

  @Test
  void pooledThreadsActAsEachCallerInTurn() {
    for (String name : List.of("alice", "bob", "carol")) {
      PrivilegedAction<List<String>> calls = ParallelTest::usersOfSeveralThreads;
      assertThat(UserGroupInformation.createRemoteUser(name).doAs(calls)).containsOnly(name);
    }
  }

  private static List<String> usersOfSeveralThreads() {
    Phaser allRunning = new Phaser(CALLS);
    List<String> users =
        new ArrayList<>(
            Parallel.mapRange(
                CALLS,
                call -> {
                  allRunning.arriveAndAwaitAdvance();
                  return user();
                }));
    users.add(Parallel.start(ParallelTest::user).get());
    return users;
  }

  private static String user() {
    try {
      return UserGroupInformation.getCurrentUser().getUserName();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
