// Cases to try. Each is checked by the model when it is chosen.

export const EXAMPLES = [
  {
    name: "Wrong figure",
    question: "What should I know before I take the night train?",
    answer:
      "Happy to help!\n- The night train leaves Aldmoor at 22:40.\n- A sleeper berth costs €59.\n" +
      "- Breakfast is included with a berth.\n- There are free showers on board.",
    evidence: [
      "The night train leaves Aldmoor at 22:40 and reaches Port Sefton at 07:15. It does not run on Saturdays. " +
        "A sleeper berth costs €95. A berth includes breakfast. Bicycles must be booked a day ahead.",
    ],
  },
  {
    name: "Swapped roles",
    question: "",
    answer: "Larkfield Mills bought Oster Paper in March. The Dunmere plant has 240 staff.",
    evidence: [
      "Oster Paper bought Larkfield Mills in March, after a year of talks.",
      "The deal includes the Dunmere plant, which employs 240 people.",
    ],
  },
  {
    name: "JSON record",
    question: "Where is my order?",
    answer: "Your order was shipped on 12 May with Fenwick Couriers. It contains three desk lamps. The total was $86.",
    evidence: [
      JSON.stringify(
        {
          order: { status: "shipped", shipped_on: "12 May", carrier: "Fenwick Couriers", total: "$86" },
          items: [{ product: "desk lamp", quantity: 2 }],
        },
        null,
        2,
      ),
    ],
  },
  {
    name: "Faithful summary",
    question: "Summarise the incident.",
    answer: "An expired certificate took the payment service down for 45 minutes. No customer data was lost.",
    evidence: [
      "On Tuesday the payment service was unavailable for 45 minutes. The outage was caused by a certificate that " +
        "had expired. Engineers renewed it by hand. The review found that no customer data had been lost.",
    ],
  },
  {
    name: "Chat with a tool",
    isChat: true,
    chat: JSON.stringify(
      [
        { role: "user", content: "When does my parcel arrive?" },
        {
          role: "assistant",
          tool_calls: [{ id: "1", type: "function", function: { name: "track", arguments: "{}" } }],
        },
        { role: "tool", tool_call_id: "1", content: "The parcel is at the Leiden depot. Delivery is due on 14 June." },
        { role: "assistant", content: "Your parcel is at the **Leiden depot**. Delivery is due on **12 June**." },
      ],
      null,
      1,
    ),
  },
];
