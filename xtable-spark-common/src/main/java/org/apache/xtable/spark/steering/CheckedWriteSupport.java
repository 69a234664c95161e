package org.apache.xtable.spark.steering;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.stream.Stream;
import org.apache.xtable.spark.sync.SyncLog;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;

/**
 * The value of Hudi's option for the class that writes Avro records. It names Hudi's own class
 * until it is deserialized with a task, and then a subclass that runs a {@link NullElementCheck}.
 * So Hudi never meets the subclass's name in a JVM where it could not find it.
 */
final class CheckedWriteSupport implements Serializable {
  static final String OPTION = "hoodie.avro.write.support.class";
  static final String HUDIS_OWN = "org.apache.hudi.avro.HoodieAvroWriteSupport";

  private static final long serialVersionUID = 1;
  private static final String SUBCLASS = "XTableAvroWriteSupport";

  private static final SyncLog LOG = new SyncLog();

  /** Defines the subclass in this JVM, and returns whether Hudi can use it. */
  static boolean isAvailable() {
    return Definition.SUCCEEDED;
  }

  /** Is initialized at its first use. */
  private static final class Definition {
    static final boolean SUCCEEDED = define();
  }

  /** The constructor's second parameter differs from Hudi 1.1 to 1.2, so no one class fits both. */
  private static boolean define() {
    try {
      ClassLoader loader = CheckedWriteSupport.class.getClassLoader();
      Constructor<?> inherited =
          Stream.of(Class.forName(HUDIS_OWN, false, loader).getConstructors())
              .filter(constructor -> constructor.getParameterCount() == 4)
              .findFirst()
              .orElseThrow(NoSuchMethodException::new);
      String schemaType = inherited.getParameterTypes()[1].getName();
      SimpleCompiler compiler = new SimpleCompiler();
      compiler.setParentClassLoader(loader);
      compiler.cook(sourceFor(schemaType));
      HudiClientHook.showToHudi(Class.forName(SUBCLASS, true, compiler.getClassLoader()));
      return true;
    } catch (ReflectiveOperationException | CompileException | RuntimeException | LinkageError e) {
      LOG.problem("XTable could not extend Hudi's Avro writer. The job goes on. Cause: " + e);
      return false;
    }
  }

  private static String sourceFor(String schemaType) {
    return String.format(
        "public class %1$s extends %2$s {"
            + "  private final %3$s elements;"
            + "  public %1$s(org.apache.parquet.schema.MessageType file, %4$s schema,"
            + "      org.apache.hudi.common.util.Option filter, java.util.Properties options) {"
            + "    super(file, schema, filter, options);"
            + "    elements = new %3$s(file);"
            + "  }"
            + "  public void write(Object record) {"
            + "    elements.check((org.apache.avro.generic.IndexedRecord) record);"
            + "    super.write(record);"
            + "  }"
            + "}",
        SUBCLASS, HUDIS_OWN, NullElementCheck.class.getName(), schemaType);
  }

  private Object readResolve() {
    return isAvailable() ? SUBCLASS : HUDIS_OWN;
  }

  @Override
  public String toString() {
    return HUDIS_OWN;
  }
}
