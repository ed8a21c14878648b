package dev.cairn.platform;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** In the driver of a local cluster, kills an executor once it holds rows that Cairn computed. */
public final class ExecutorKiller extends SparkListener {
  static final String LOST = "Lost an executor";

  private final Map<Integer, String> executorOfStage = new HashMap<>();
  private boolean killed;

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    executorOfStage.put(task.stageId(), task.taskInfo().executorId());
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted stage) {
    if (!killed && stage.stageInfo().name().startsWith("collect at BatchCache.java")) {
      String mark = "--executor-id " + executorOfStage.get(stage.stageInfo().stageId()) + " ";
      killed =
          ProcessHandle.current()
              .children()
              .filter(child -> child.info().commandLine().orElse("").contains(mark))
              .anyMatch(ProcessHandle::destroyForcibly);
    }
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
    System.err.println(LOST + (killed ? " that was killed" : " by itself"));
  }
}
