package org.apache.xtable.spark.adapter;

import jakarta.servlet.http.HttpServletRequest;
import org.apache.spark.ui.UIUtils;
import org.apache.spark.ui.WebUIPage;
import scala.Option;
import scala.xml.Node;

/** Puts the tab's content into Spark's own frame. */
final class LinePage extends WebUIPage {
  private final XTableTab tab;

  LinePage(XTableTab tab) {
    super("");
    this.tab = tab;
  }

  /** Returns one node, because Spark sends the result's toString, and a list's starts "List(". */
  @Override
  public Node render(HttpServletRequest request) {
    return UIUtils.headerSparkPage(
            request, tab.name(), tab::content, tab, Option.empty(), false, false)
        .head();
  }
}
