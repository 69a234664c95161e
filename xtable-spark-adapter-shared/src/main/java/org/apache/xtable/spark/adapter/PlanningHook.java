package org.apache.xtable.spark.adapter;

import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.xtable.spark.interop.ScalaCollections;

/**
 * An optimizer rule that changes no plan. It is the one way onto the job's thread that is open to a
 * listener, since extensions cannot be added to a session that exists.
 */
final class PlanningHook extends Rule<LogicalPlan> {
  private final Runnable action;

  private PlanningHook(Runnable action) {
    this.action = action;
  }

  static synchronized void addTo(ExperimentalMethods session, Runnable action) {
    List<Rule<LogicalPlan>> rules = ScalaCollections.toJava(session.extraOptimizations());
    if (rules.stream().noneMatch(PlanningHook.class::isInstance)) {
      session.extraOptimizations_$eq(
          session.extraOptimizations().toList().$colon$colon(new PlanningHook(action)));
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    action.run();
    return plan;
  }
}
