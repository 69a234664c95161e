package org.apache.xtable.it.stores;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Workspace;

/** A server that {@code scripts/store-server} has started. */
final class StoreServer implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("(?:Listening at|listens on) (\\S+)\\R");

  private final Path folder;
  private final ForkedJvm process;

  StoreServer(String kind, String... arguments) {
    this("store-server", kind, List.of(arguments));
  }

  /** A Hive Metastore that demands Kerberos. */
  static StoreServer metastore(StoreServer kdc) {
    return new StoreServer("catalog-server", "hive", List.of(kdc.folder().toString()));
  }

  private StoreServer(String script, String kind, List<String> arguments) {
    folder = Workspace.newFolder(kind);
    List<String> command = new ArrayList<>();
    command.add(Build.root().resolve("scripts/" + script).toString());
    command.addAll(List.of(kind, folder.toString()));
    command.addAll(arguments);
    process = ForkedJvm.start(command, Map.of(), folder);
    process.await("its address", () -> READY.matcher(process.output()).find());
  }

  Path folder() {
    return folder;
  }

  String address() {
    return READY.matcher(process.output()).results().findFirst().orElseThrow().group(1);
  }

  /** Sends a signal, such as STOP or CONT. */
  void signal(String name) {
    String command = "kill -" + name + " " + process.process().pid();
    ForkedJvm.start(List.of("sh", "-c", command), Map.of(), folder).awaitSuccess();
  }

  @Override
  public void close() {
    process.close();
  }
}
