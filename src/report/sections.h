/* The parts of the page. Each section_NAME.c adds the figures that the results allow. */
#pragma once

#include "report/page.h"

void section_cost(Page *page);
void section_paper(Page *page);
void section_layouts(Page *page);
void section_chain(Page *page);
void section_egress(Page *page);
void section_profiles(Page *page);
void section_history(Page *page);

/* The headline figures, and what got worse. */
void overview_top(const Page *page, GString *out);

/* The tables of the latest runs, and the files that were passed over. */
void overview_runs(const Page *page, GString *out);
