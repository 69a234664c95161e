package org.apache.xtable.engine.format.iceberg.manifest;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.XTableAccess;
import org.apache.xtable.engine.api.support.RecentMap;

/** What the manifests of one partition spec and schema have in common. */
public final class ManifestFormat {
  final PartitionSpec spec;
  final ManifestContent content;
  final RecordEncoder encoder;
  final Map<String, String> header;

  /** Keeps the formats that one table has used last, as they are slow to work out. */
  public static final class Recent {
    private final RecentMap<List<Object>, ManifestFormat> formats = new RecentMap<>(4);

    public ManifestFormat of(int formatVersion, PartitionSpec spec, ManifestContent content) {
      // A spec's equality leaves out its schema, and a schema equals only itself.
      List<Object> key = List.of(formatVersion, spec, spec.schema(), content);
      ManifestFormat format = formats.get(key).orElse(null);
      if (format == null) {
        format = new ManifestFormat(formatVersion, spec, content);
        formats.put(key, format);
      }
      return format;
    }
  }

  private ManifestFormat(int formatVersion, PartitionSpec spec, ManifestContent content) {
    this.spec = spec;
    this.content = content;
    this.encoder =
        new RecordEncoder(
            XTableAccess.entrySchema(formatVersion, spec.partitionType()),
            "manifest_entry",
            ManifestEntry.FIELDS);
    this.header =
        Map.of(
            "schema", SchemaParser.toJson(spec.schema()),
            "partition-spec", XTableAccess.fieldsAsJson(spec),
            "partition-spec-id", Integer.toString(spec.specId()),
            "format-version", Integer.toString(formatVersion),
            "content", content == ManifestContent.DATA ? "data" : "deletes");
  }
}
