Parameters:
  Partner: {Type: String, Default: "444455556666"}
  Shared: {Type: String, Default: "no", AllowedValues: ["yes", "no"]}
Conditions:
  IsShared: !Equals [!Ref Shared, "yes"]
Resources:
  Files:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    Properties: {BucketName: files}
  Policy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Files
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:DeleteObject
            Resource: !Sub ${Files.Arn}/${!aws:username}/*
          - !If
            - IsShared
            - Effect: Allow
              Principal: {AWS: !Ref Partner}
              Action: s3:GetObject
              Resource: !Join ["", [!GetAtt Files.Arn, /*]]
            - !Ref AWS::NoValue
