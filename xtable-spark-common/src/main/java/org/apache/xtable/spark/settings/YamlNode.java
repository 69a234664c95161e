package org.apache.xtable.spark.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A part of a YAML file, whose errors name their line. No object is ever built from a tag. */
public final class YamlNode {
  private final String file;
  private final String label;
  private final Node node;

  private YamlNode(String file, String label, Node node) {
    this.file = file;
    this.label = label;
    this.node = node;
  }

  public static YamlNode read(String file, Configuration hadoop) {
    return new YamlNode(file, "the file", YamlDocument.read(file, hadoop));
  }

  /** Where this is, for an error. */
  String origin() {
    return YamlDocument.at(file, node.getStartMark()) + ", " + label;
  }

  InvalidSettingException invalid(String reason) {
    return new InvalidSettingException(origin() + ": " + reason);
  }

  public String text() {
    if (!(node instanceof ScalarNode)) {
      throw invalid("expected a single value, but found a list or keys.");
    }
    return ((ScalarNode) node).getValue();
  }

  /** The text of a flag, in which YAML's other words for true and false are replaced. */
  String flagText() {
    String text = text();
    return node.getTag().equals(Tag.BOOL)
        ? String.valueOf(
            new SafeConstructor(new LoaderOptions()).new ConstructYamlBool().construct(node))
        : text;
  }

  /** The items of a list, or else this single value. */
  List<YamlNode> oneOrMore() {
    return node instanceof SequenceNode ? items() : Collections.singletonList(this);
  }

  List<YamlNode> items() {
    if (!(node instanceof SequenceNode) || ((SequenceNode) node).getValue().isEmpty()) {
      throw invalid("expected a list, with each item on a line that starts with '- '.");
    }
    List<Node> items = ((SequenceNode) node).getValue();
    return items.stream().map(item -> new YamlNode(file, label, item)).collect(Collectors.toList());
  }

  /** The keys that have a value. */
  public Map<String, YamlNode> entries() {
    return entries((key, value) -> Optional.of(key.text()));
  }

  /**
   * The keys that have a value, each of which must be a known one, in any letter case. Another key
   * may hold a group of keys with an anchor, for others to merge.
   */
  public Map<String, YamlNode> entries(Collection<String> known) {
    return entries(
        (key, value) -> {
          Optional<String> name = known.stream().filter(key.text()::equalsIgnoreCase).findFirst();
          if (!name.isPresent() && (value.getAnchor() == null || value instanceof ScalarNode)) {
            throw key.invalid(
                "unknown key " + key.text() + ". " + Spelling.suggest(key.text(), known));
          }
          return name;
        });
  }

  private Map<String, YamlNode> entries(BiFunction<YamlNode, Node, Optional<String>> nameOfKey) {
    if (!(node instanceof MappingNode)) {
      throw invalid("expected lines of the form 'key: value'.");
    }
    Set<String> seen = new HashSet<>();
    Map<String, YamlNode> entries = new LinkedHashMap<>();
    for (NodeTuple tuple : ((MappingNode) node).getValue()) {
      YamlNode key = new YamlNode(file, label, tuple.getKeyNode());
      String name = nameOfKey.apply(key, tuple.getValueNode()).orElse(null);
      if (name != null && !seen.add(name)) {
        throw key.invalid(name + " is given twice.");
      }
      if (name != null && !tuple.getValueNode().getTag().equals(Tag.NULL)) {
        entries.put(name, new YamlNode(file, name, tuple.getValueNode()));
      }
    }
    return entries;
  }

  public YamlNode required(Map<String, YamlNode> entries, String key) {
    YamlNode value = entries.get(key);
    if (value == null) {
      throw invalid(key + " is missing.");
    }
    return value;
  }
}
