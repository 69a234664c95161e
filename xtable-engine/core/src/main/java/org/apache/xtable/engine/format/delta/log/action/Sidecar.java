package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;

/** The action by which a V2 checkpoint names a further file of its actions. */
public final class Sidecar extends FileAction {
  public static final Kind<Sidecar> KIND = new Kind<>("sidecar", Sidecar::new);

  private Sidecar(JsonNode json) {
    super(KIND, json);
  }
}
