package org.apache.xtable.engine.storage.vended;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/** Grants that travel as text to Spark's own readers, on the driver and on executors. */
public final class LentGrants {
  /** A reader never says that it is done, so file systems stay until their grant has expired. */
  private static final Map<String, GrantedStores> OPEN = new HashMap<>();

  private static final ObjectMapper JSON = new ObjectMapper();

  private LentGrants() {}

  /** The text is as secret as the grant. */
  public static String textOf(StorageGrant grant) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("location", grant.location())
            .put("expiry", grant.expiryMillis());
    json.set("options", JSON.valueToTree(grant.options()));
    // Hadoop and Spark would both take a dollar and a brace for a variable.
    return Base64.getEncoder().encodeToString(json.toString().getBytes(UTF_8));
  }

  private static StorageGrant parse(String text) {
    try {
      JsonNode json = JSON.readTree(Base64.getDecoder().decode(text));
      return StorageGrant.of(
          json.path("location").asText(),
          JSON.convertValue(
              json.path("options"), new TypeReference<Map<String, Map<String, String>>>() {}),
          json.path("expiry").asLong(),
          /* isReadOnly= */ true);
    } catch (IOException quotesTheSecret) {
      throw new IllegalStateException("The driver and an executor may have different bundles");
    }
  }

  public static synchronized GrantedStores storesOf(String text, Supplier<Configuration> job) {
    for (Iterator<GrantedStores> open = OPEN.values().iterator(); open.hasNext(); ) {
      GrantedStores stores = open.next();
      if (stores.grant().expiry().filter(Instant.now()::isAfter).isPresent()) {
        stores.close();
        open.remove();
      }
    }
    return OPEN.computeIfAbsent(text, unseen -> new GrantedStores(parse(text), job.get()));
  }
}
