Version: 2012-10-17
Statement:
- {Effect: Deny, Action: "*", Resource: "${a:b, 'c'}", Condition: {NumericLessThan: {k: 1.50}}}
