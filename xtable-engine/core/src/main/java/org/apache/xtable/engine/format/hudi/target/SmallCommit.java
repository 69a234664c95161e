package org.apache.xtable.engine.format.hudi.target;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.format.hudi.target.state.WrittenCommit;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Draft;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Stages a small commit and unpacks it from memory, in the fewest round trips. Its archive stays
 * until the next commit, which deletes it while it waits for other calls.
 */
final class SmallCommit implements AutoCloseable {
  private final Storage storage;
  private final MirrorFolder folder;
  private final MirrorCommit commit;
  private final Map<String, byte[]> files = new LinkedHashMap<>();
  private final Map<String, Draft> drafts = new ConcurrentHashMap<>();
  private String timelineFile = "";
  private boolean wasOurs;

  SmallCommit(MirrorFolder folder, CommitPlan plan) {
    this.storage = folder.storage();
    this.folder = folder;
    this.commit = plan.commit();
    try {
      plan.writeTo(this::add);
    } catch (IOException e) {
      throw new StorageException("write a commit for", folder.location(), e);
    }
  }

  private void add(String path, Content content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    content.writeTo(bytes);
    files.put(path, bytes.toByteArray());
    timelineFile = path;
  }

  /** Returns false if another writer has staged a commit on the same parent. */
  boolean stage(StagedCommit staged) {
    if (storage.isLocal(folder.location())) {
      // The archive's flush then serves them too.
      missingDrafts().forEach(Runnable::run);
    }
    return staged.stage(
        archive -> {
          for (String path : files.keySet()) {
            archive.add(path, contentOf(path));
          }
        });
  }

  private Content contentOf(String path) {
    return output -> output.write(requireNonNull(files.get(path)));
  }

  private List<Runnable> missingDrafts() {
    List<Runnable> calls = new ArrayList<>();
    for (String path : files.keySet()) {
      if (!path.equals(GuardFiles.ENTRY) && !drafts.containsKey(path)) {
        Location file = folder.location().child(path);
        calls.add(() -> drafts.put(path, storage.draftCopy(file, contentOf(path))));
      }
    }
    return calls;
  }

  /** Returns false if the parent is no longer the mirror's head. */
  boolean publish() {
    // A finished commit's archive is deleted, so a slow writer can create the name again. Ours is
    // not such a late one if the head is still its parent now.
    AtomicReference<MirrorListing> listed = new AtomicReference<>();
    List<Runnable> preparations = missingDrafts();
    preparations.add(() -> listed.set(new MirrorListing(storage, folder.location())));
    storage.atOnce(preparations.toArray(new Runnable[0]));
    MirrorListing now = requireNonNull(listed.get());
    if (!now.headTime().equals(commit.parent()) || !now.hasStagedCommit()) {
      return false;
    }
    storage.flush();
    storage.atOnce(callsBeforeTheTimelineFile(now).toArray(new Runnable[0]));
    storage.flush();
    wasOurs = requireNonNull(drafts.get(timelineFile)).publishUnflushed();
    return true;
  }

  /** A delete flushes a local disk, so those come first. */
  private List<Runnable> callsBeforeTheTimelineFile(MirrorListing now) {
    List<Runnable> calls = new ArrayList<>();
    for (FileInfo archive : now.finishedStagedCommits()) {
      calls.add(() -> storage.delete(archive.location()));
    }

    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      if (file.getKey().equals(GuardFiles.ENTRY)) {
        String guards = new String(file.getValue(), UTF_8);
        calls.add(() -> GuardFiles.unpack(guards, storage, folder.location().parent()));
      } else if (!file.getKey().equals(timelineFile)) {
        calls.add(requireNonNull(drafts.get(file.getKey()))::publishUnflushed);
      }
    }
    return calls;
  }

  /** Empty if another writer made the timeline's file first. */
  Optional<WrittenCommit> written() {
    long size = requireNonNull(files.get(timelineFile)).length;
    return wasOurs ? Optional.of(new WrittenCommit(commit, size)) : Optional.empty();
  }

  @Override
  public void close() {
    drafts.values().forEach(Draft::close);
  }
}
