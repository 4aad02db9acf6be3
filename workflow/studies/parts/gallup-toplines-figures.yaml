# A check against outside figures. The study must say where polls.dat comes from.
outcomes:
  favor:
    figures:
      gallup-toplines:
        kind: trend
        title: The national estimates beside Gallup's published results
        caption: >
          Gallup's polls are not in the model, and their question is worded differently. Each point is
          the share in favour among those with an opinion.
        table: estimates/year
        label: Estimate
        layers:
          - label: Gallup
            hue: orange
            toplines:
              file: polls.dat
              fields: [year, month, favor, oppose, no_opinion]
              period: year
              month: month
              yes: favor
              no: oppose
