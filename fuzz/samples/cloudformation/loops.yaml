Transform: AWS::LanguageExtensions
Mappings:
  Teams: {red-1: {Action: sqs:SendMessage}, blue: {Action: sqs:ReceiveMessage}}
Resources:
  Fn::ForEach::Teams:
    - Team
    - [red-1, blue, green]
    - Group&{Team}:
        Type: AWS::IAM::Group
        Properties:
          GroupName: !Sub team-${Team}
          Policies:
            - PolicyName: own
              PolicyDocument:
                Fn::ToJsonString:
                  Statement:
                    Effect: Allow
                    Action: !FindInMap [Teams, !Ref Team, Action, DefaultValue: sqs:GetQueueUrl]
                    Resource: !Select [0, !Split [",", "*,x"]]
