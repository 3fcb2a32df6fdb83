{meaning: None., suggestedCheck: None., routine: [], masks: [], examples: [hello]}
