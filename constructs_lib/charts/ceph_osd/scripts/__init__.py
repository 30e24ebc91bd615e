"""What runs in the OSD pods (`osd`) and in the post-apply Job (`restart`)."""
