package org.apache.xtable.it.exactness.files;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.it.harness.ForklessFileSystem;
import org.jspecify.annotations.Nullable;

/** Serves {@code scheme://bucket/a/b} from the local {@code /a/b}, under any scheme. */
public final class LocalBucket extends ForklessFileSystem.Raw {
  private @Nullable URI root;

  @Override
  public void initialize(URI uri, Configuration configuration) throws IOException {
    root = URI.create(uri.getScheme() + "://" + uri.getAuthority());
    super.initialize(uri, configuration);
  }

  @Override
  public URI getUri() {
    // The superclass asks from its constructor.
    return root == null ? super.getUri() : root;
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }
}
