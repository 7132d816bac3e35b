# Add your own `models`, or pass `llm=` to LLMRails.
rails:
  output:
    flows:
      - factrail check facts
