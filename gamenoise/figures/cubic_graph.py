"""The graph of Figs. 8 and 9 of Realpe-Gomez et al."""

import networkx

# The paper gives only its lowest eigenvalue, -2.596. One cubic graph on 10 nodes has that.
GRAPH = networkx.from_dict_of_lists(
    {
        0: [3, 4, 5],
        1: [2, 5, 6],
        2: [3, 8],
        3: [8],
        4: [6, 7],
        5: [7],
        6: [9],
        7: [9],
        8: [9],
        9: [],
    }
)
