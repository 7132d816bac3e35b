// A few facts for an empty base, and a question that takes three of them.

export const SAMPLE = {
  question: "Where does the CEO of the company that owns Skarv Robotics live?",
  facts: [
    "Harbourline Holdings owns Tessel Freight.",
    "Nordvik Marine owns Skarv Robotics.",
    "The CEO of Tessel Freight is Tomas Reyl.",
    "The CEO of Nordvik Marine is Amara Okoye.",
    "Nordvik Marine is headquartered in Bergen.",
    "Tomas Reyl lives in Utrecht.",
    "Amara Okoye lives in Oslo.",
    "Jun Watanabe lives in Leiden.",
  ],
};
