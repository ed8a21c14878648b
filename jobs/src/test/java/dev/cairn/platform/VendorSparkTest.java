package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.cli.Main;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassVisitor;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cairn on a Spark whose internals are not those that it was built for, as Databricks' are not. Its
 * classes are loaded anew, with each call of an internal made to fail as one that does not link.
 */
public class VendorSparkTest {
  /** The grammar is no internal: even the thin client of Spark Connect has it. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          "org/apache/spark/sql/(catalyst/(?!parser/DataTypeParser)|execution/|internal/|delta/).*"
              + "|.*\\.(queryExecution|sessionState)|dev/cairn/catalyst/Trees.reflect");

  private static final Set<String> REFUSED = ConcurrentHashMap.newKeySet();

  /** Called in the place of an internal. */
  public static void refuse(String call) {
    REFUSED.add(call);
    throw new NoSuchMethodError(call);
  }

  @Test
  void theMainJobRuns(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    Sales.define(lake);
    lake.edit(
        "sources.yaml",
        "sql_table: shop.customers",
        "sql_query: SELECT customer_id, lower(channel) AS channel FROM shop.customers");
    lake.write(
        "days.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\nSELECT day, count(*) AS orders FROM shop.orders GROUP BY 1");
    Method main =
        new Unlinking()
            .loadClass(Main.class.getName())
            .getMethod("run", String[].class, PrintWriter.class, PrintWriter.class);
    run(main, lake.arguments("materialize", "--all"));
    Shop.order(lake, "02-03", 7);
    assertThat(run(main, lake.arguments("materialize", "--all")).toString())
        .contains("2025-02-03", "source_changed")
        .doesNotContain("unverifiable");
    Sales.requireRight(lake);
    assertThat(lake.rows("SELECT sum(orders) FROM @cairn.days")).containsExactly("[181]");
    assertThat(run(main, lake.arguments("query", "--metrics=revenue")).path("read").toString())
        .contains("cairn.sales");
    assertThat(run(main, lake.arguments("sql", "SELECT count(*) FROM shop.orders")).path("rows"))
        .hasToString("[[181]]");
    assertThat(REFUSED).anyMatch(call -> call.contains("SparkSqlParser")).hasSizeGreaterThan(2);
  }

  private static JsonNode run(Method main, List<String> arguments) throws Exception {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    assertThat(
            main.invoke(
                null, arguments.toArray(String[]::new), new PrintWriter(out), new PrintWriter(err)))
        .as("%s", err)
        .isEqualTo(0);
    return Json.read(out.toString(), JsonNode.class);
  }

  private static final class Unlinking extends ClassLoader {
    Unlinking() {
      super(VendorSparkTest.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("dev.cairn.") || name.equals(VendorSparkTest.class.getName())) {
        return super.loadClass(name, resolve);
      }
      Class<?> known = findLoadedClass(name);
      if (known != null) {
        return known;
      }
      try (InputStream original = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] code = unlinked(new ClassReader(original));
        return defineClass(name, code, 0, code.length, Main.class.getProtectionDomain());
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    private static byte[] unlinked(ClassReader type) {
      ClassWriter changed = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(
          new ClassVisitor(Opcodes.ASM9, changed) {
            @Override
            public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
              return new MethodVisitor(
                  Opcodes.ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
                @Override
                public void visitMethodInsn(
                    int opcode,
                    String owner,
                    String called,
                    String parameters,
                    boolean onInterface) {
                  if (INTERNAL.matcher(owner + "." + called).matches()) {
                    super.visitLdcInsn(owner + "." + called);
                    super.visitMethodInsn(
                        Opcodes.INVOKESTATIC,
                        Type.getInternalName(VendorSparkTest.class),
                        "refuse",
                        "(Ljava/lang/String;)V",
                        false);
                  }
                  super.visitMethodInsn(opcode, owner, called, parameters, onInterface);
                }
              };
            }
          },
          0);
      return changed.toByteArray();
    }
  }
}
