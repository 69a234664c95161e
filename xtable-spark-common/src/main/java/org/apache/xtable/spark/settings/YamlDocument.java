package org.apache.xtable.spark.settings;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Has SnakeYAML read the one document of a file within our limits, and words its errors. */
final class YamlDocument extends Composer {
  static final int MAX_BYTES = 3 << 20;
  private static final int MAX_NESTING = 10;
  private static final int MAX_ALIASES = 50_000;
  private static final int MAX_MERGED_KEYS = 100;

  private final String file;

  private YamlDocument(String file, InputStream in, LoaderOptions options) {
    super(
        new ParserImpl(new StreamReader(new UnicodeReader(in)), options), new Resolver(), options);
    this.file = file;
  }

  static Node read(String file, Configuration hadoop) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MAX_BYTES);
    options.setNestingDepthLimit(MAX_NESTING);
    options.setMaxAliasesForCollections(MAX_ALIASES);
    options.setMergeOnCompose(true);
    Path path = new Path(Parsers.path(file));
    try {
      FileSystem fileSystem = path.getFileSystem(hadoop);
      if (fileSystem.getFileStatus(path).getLen() > MAX_BYTES) {
        throw new InvalidSettingException(file + " is larger than the limit of 3 MiB. Split it.");
      }
      try (InputStream in = fileSystem.open(path)) {
        return new YamlDocument(file, in, options).onlyDocument();
      }
    } catch (MarkedYAMLException e) {
      // SnakeYAML's own message quotes the line, which may hold a secret.
      throw new InvalidSettingException(
          String.format(
              "%s is not valid YAML (%s). Check its indentation, and put a value with special characters in single quotes.",
              at(file, e.getProblemMark()), e.getProblem()));
    } catch (YAMLException e) {
      throw new InvalidSettingException(file + " " + explain(e));
    } catch (IOException e) {
      throw new InvalidSettingException(
          "Cannot read " + file + " (" + e.getMessage() + "). Check its path, and access to it.");
    }
  }

  private static String explain(YAMLException problem) {
    if (problem.getCause() instanceof CharacterCodingException) {
      return "is not text in UTF-8. Save it in that encoding.";
    }
    String message = String.valueOf(problem.getMessage());
    if (message.startsWith("Nesting Depth")) {
      return "is nested deeper than the limit of "
          + MAX_NESTING
          + " levels. Check its brackets and its indentation.";
    }
    return message.startsWith("Number of aliases")
        ? "has more aliases than the limit of " + MAX_ALIASES + ". Split it."
        : "cannot be read as YAML (" + message + "). Check that it is a text file.";
  }

  static String at(String file, Mark mark) {
    return file + ", line " + (mark.getLine() + 1);
  }

  /** Empty documents do not count, such as the one after a last {@code ---}. */
  private Node onlyDocument() {
    Node found = null;
    while (checkNode()) {
      Node document = getNode();
      if (!document.getTag().equals(Tag.NULL)) {
        if (found != null) {
          throw invalid(
              document, "a second document begins here. Join the two, or split the file.");
        }
        found = document;
      }
    }
    if (found == null) {
      throw new InvalidSettingException(file + " is empty.");
    }
    return found;
  }

  /** SnakeYAML copies a merge's keys with no limit, so a small file could fill the heap. */
  @Override
  protected void composeMappingChildren(List<NodeTuple> children, MappingNode node) {
    super.composeMappingChildren(children, node);
    NodeTuple last = children.get(children.size() - 1);
    if (!last.getKeyNode().getTag().equals(Tag.MERGE)) {
      return;
    }
    Node value = last.getValueNode();
    int keys = 0;
    for (Node merged :
        value instanceof SequenceNode
            ? ((SequenceNode) value).getValue()
            : Collections.singletonList(value)) {
      if (!(merged instanceof MappingNode) || merged.isTwoStepsConstruction()) {
        throw invalid(
            last.getKeyNode(),
            "<< takes the alias of another group of keys, as in '<<: *defaults'.");
      }
      keys += Math.max(1, ((MappingNode) merged).getValue().size());
      if (keys > MAX_MERGED_KEYS) {
        throw invalid(
            last.getKeyNode(), "<< merges more than the limit of " + MAX_MERGED_KEYS + " keys.");
      }
    }
  }

  private InvalidSettingException invalid(Node node, String reason) {
    return new InvalidSettingException(at(file, node.getStartMark()) + ": " + reason);
  }
}
