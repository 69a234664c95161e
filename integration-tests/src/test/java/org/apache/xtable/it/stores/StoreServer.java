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
    folder = Workspace.newFolder(kind);
    List<String> command = new ArrayList<>();
    command.add(Build.root().resolve("scripts/store-server").toString());
    command.addAll(List.of(kind, folder.toString()));
    command.addAll(List.of(arguments));
    process = ForkedJvm.start(command, Map.of(), folder);
    process.await("its address", () -> READY.matcher(process.output()).find());
  }

  Path folder() {
    return folder;
  }

  String address() {
    return READY.matcher(process.output()).results().findFirst().orElseThrow().group(1);
  }

  @Override
  public void close() {
    process.close();
  }
}
