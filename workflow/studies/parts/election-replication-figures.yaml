# For an election study with `replicates:`. Each shared estimate also gets a figure of its own.
outcomes:
  vote-2008:
    figures:
      replication-curves:
        kind: trend
        title: White voters' support for McCain, here and in the original study
        caption: By income, in each state, from McCain's best to his worst.
        table: replication/state-ethnicity-income
        where: {ethnicity: White}
        value: replication
        label: This study
        x: income
        panels: state
        order: {table: estimates/state}
        reference: 0.5
        layers:
          - {table: replication/state-ethnicity-income, value: original, label: The original study on the Pew polls, style: dashed}
