package org.apache.xtable.spark.settings;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A part of a YAML file, whose errors name their line. No object is ever built from a tag. */
public final class YamlNode {
  public static final int MAX_BYTES = 3 << 20;
  public static final int MAX_NESTING = 10;

  private final String file;
  private final String label;
  private final Node node;

  private YamlNode(String file, String label, Node node) {
    this.file = file;
    this.label = label;
    this.node = node;
  }

  public static YamlNode read(String file, Configuration hadoop) {
    LoaderOptions limits = new LoaderOptions();
    limits.setCodePointLimit(MAX_BYTES);
    limits.setNestingDepthLimit(MAX_NESTING);
    try {
      Path path = new Path(file);
      FileSystem fileSystem = path.getFileSystem(hadoop);
      if (fileSystem.getFileStatus(path).getLen() > MAX_BYTES) {
        throw new InvalidSettingException(file + " is larger than the limit of 3 MiB. Split it.");
      }
      try (InputStream in = fileSystem.open(path)) {
        Node root = new Yaml(limits).compose(new UnicodeReader(in));
        if (root == null) {
          throw new InvalidSettingException(file + " is empty.");
        }
        return new YamlNode(file, "the file", root);
      }
    } catch (MarkedYAMLException e) {
      // SnakeYAML's own message quotes the line, which may hold a secret.
      throw new InvalidSettingException(at(file, e.getProblemMark()) + ": " + e.getProblem() + ".");
    } catch (YAMLException | IOException e) {
      throw new InvalidSettingException(
          "Cannot read " + file + " as YAML in UTF-8: " + e.getMessage());
    }
  }

  private static String at(String file, Mark mark) {
    return file + ", line " + (mark.getLine() + 1);
  }

  /** Where this is, for an error. */
  String origin() {
    return at(file, node.getStartMark()) + ", " + label;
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

  List<YamlNode> items() {
    if (!(node instanceof SequenceNode) || ((SequenceNode) node).getValue().isEmpty()) {
      throw invalid("expected a list, with each item on a line that starts with '- '.");
    }
    List<Node> items = ((SequenceNode) node).getValue();
    return items.stream().map(item -> new YamlNode(file, label, item)).collect(Collectors.toList());
  }

  /** The keys that have a value. */
  public Map<String, YamlNode> entries() {
    return entries(YamlNode::text);
  }

  /** The keys that have a value, each of which must be a known one, in any letter case. */
  public Map<String, YamlNode> entries(Collection<String> known) {
    return entries(
        key -> {
          String nearest = Spelling.nearest(key.text(), known);
          if (!nearest.equalsIgnoreCase(key.text())) {
            throw key.invalid("unknown key " + key.text() + ". Did you mean " + nearest + "?");
          }
          return nearest;
        });
  }

  private Map<String, YamlNode> entries(Function<YamlNode, String> nameOfKey) {
    if (!(node instanceof MappingNode)) {
      throw invalid("expected lines of the form 'key: value'.");
    }
    Set<String> seen = new HashSet<>();
    Map<String, YamlNode> entries = new LinkedHashMap<>();
    for (NodeTuple tuple : ((MappingNode) node).getValue()) {
      YamlNode key = new YamlNode(file, label, tuple.getKeyNode());
      String name = nameOfKey.apply(key);
      if (!seen.add(name)) {
        throw key.invalid(name + " is given twice.");
      }
      if (!tuple.getValueNode().getTag().equals(Tag.NULL)) {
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
